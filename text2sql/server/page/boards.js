// The list of boards, and one board with its tiles.

import { listOf, meaningOf } from "./basis.js";
import { chartView } from "./chart.js";
import { askForTitle, confirmDeletion } from "./dialog.js";
import { button, count, el, fill, notice, show, soft, statusLine, when } from "./dom.js";
import { rangeText } from "./format.js";
import { scheduleDialog } from "./schedule.js";
import { copyLink, shareDialog } from "./sharing.js";
import { tableView } from "./table.js";

export function boardsScreen(api, _, { signal }) {
  const list = el("div");
  async function create() {
    const board = await askForTitle(list, "A new board", "", (title) => api.post("boards", { title }));
    if (board) location.hash = `board=${board.id}`;
  }
  const about = ({ tiles, owner, schedule }) => [count(tiles.length, "tile"), owner && owner !== api.me.user && `from ${owner}`, schedule && `sent to ${schedule.to}`].filter(Boolean).join(" · ");
  show(list, api.patiently(() => api.get("boards"), signal), ({ boards }) =>
    boards.length
      ? el("ul", { class: "entries" }, boards.map((one) => el("li", {}, el("a", { href: `#board=${one.id}` }, one.title), el("small", { class: "soft" }, about(one)))))
      : soft("Press Pin under an answer. Its board then shows it afresh each time, with no model call."),
  );
  return el("div", { class: "screen" }, el("div", { class: "row title" }, el("h2", {}, "Boards"), button("New board", create)), list);
}

function tileContent(found, fetchPage) {
  if (found.error) return notice("bad", "This tile is broken", el("p", {}, found.error));
  const { chart, rows, columns } = found;
  const isFigure = chart.choice.kind === "figure" && chart.choice.y.length === columns.length;
  const table = rows.length ? !isFigure && tableView(found, { fetchPage }) : soft("No rows match.");
  const more = [listOf(meaningOf({ ...found, dates: [], assumptions: [] })), el("pre", { tabindex: 0 }, found.sql)];
  return [
    found.warnings.map((text) => notice("warn", "A doubt", el("p", {}, text))),
    chart.spec && !isFigure && soft(found.summary),
    chartView(found, chart),
    !chart.spec && table,
    [...found.dates.map((range) => `“${range.text}” is ${rangeText(range)}.`), ...found.assumptions].map((text) => soft(text)),
    el("details", {}, el("summary", {}, chart.spec && !isFigure ? "Rows and query" : "Query"), el("div", { class: "result" }, chart.spec && table, more)),
  ];
}

export function boardScreen(api, place, { signal }) {
  const [node, path] = [el("div", { class: "screen wide" }, soft("Loading…")), `boards/${encodeURIComponent(place.get("board"))}`];
  const { node: status, trying } = statusLine();
  const columns = new Map(); // Of each tile, for a schedule's condition.
  const load = () => show(node, api.patiently(() => api.get(path), signal), boardView, "This board cannot be opened");
  const edit = (changes) => api.patch(path, changes).then(load).then(() => true);

  function tileView(board, tile, position) {
    const content = el("div", { class: "result" }, soft("Refreshing…"));
    // The tiles are read again, since another tab may have pinned one.
    const others = async () => (await api.get(path)).tiles.map((one) => one.id).filter((id) => id !== tile.id);
    const moved = async () => (await others()).toSpliced(position - 1, 0, tile.id);
    const refreshing = api.get(`${path}/tiles/${tile.id}`).then((found) => (columns.set(tile.id, found.columns ?? []), found));
    const remove = () => confirmDeletion(node, "Remove this tile?", `“${tile.title}” leaves the board.`, async () => edit({ tiles: await others() }));
    const fetchPage = (parameters) => api.get(`${path}/tiles/${tile.id}/rows`, parameters);
    show(content, refreshing, (found) => tileContent(found, fetchPage), "This tile is broken");
    const tools = board.is_own && [
      position > 0 && button("←", trying(async () => edit({ tiles: await moved() })), { class: "quiet", "aria-label": `Move ${tile.title} earlier`, title: "Move earlier" }),
      button("✕", remove, { class: "quiet", "aria-label": `Remove ${tile.title}`, title: "Remove" }),
    ];
    return el("section", { class: "card tile" }, el("div", { class: "row title" }, el("h3", {}, tile.title), tools), content);
  }

  function boardView(board) {
    const link = new URL(`#board=${board.id}`, api.base).href;
    const remove = async () => {
      if (await confirmDeletion(node, "Delete this board?", "Its tiles and its schedule will be gone.", () => api.delete(path))) location.hash = "boards";
    };
    const own = board.is_own && [
      button("Rename", () => askForTitle(node, "Rename the board", board.title, (title) => edit({ title }))),
      api.me.user ? button("Share", () => shareDialog(node, "Share this board", link, board.shared_with, (shared_with) => edit({ shared_with }))) : button("Copy link", trying(() => copyLink(link))),
      button("Schedule", () => scheduleDialog(node, board, columns, (schedule) => edit({ schedule }))),
      board.schedule && board.may_pin && button("Send now", trying(async () => (await api.post(`${path}/send`)).detail)),
      button("Delete", remove),
    ];
    document.title = `${board.title} · text2sql`;
    return [
      el("div", { class: "row title" }, el("h2", {}, board.title), button("Refresh", load), own),
      soft(`As of ${when(Date.now())}.`, board.schedule && ` Next for ${board.schedule.to}: ${when(board.due)}${board.condition && `, if ${board.condition}`}.`),
      board.last_delivery && soft(`The last time, ${board.last_delivery}`),
      status,
      board.tiles.length ? el("div", { class: "tiles" }, board.tiles.map((tile, at) => tileView(board, tile, at))) : soft("Press Pin under an answer to add it here."),
    ];
  }

  load();
  return node;
}
