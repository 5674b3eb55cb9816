// A table that sorts and pages. For a result that was cut short, the server does both, over all of its rows.

import { button, count, el, fill } from "./dom.js";
import { cellText, fullText, isNumeric } from "./format.js";

const NUMBER = /^(-?)(\d+)(?:\.(\d+))?$/;
const [MAX_CELL, PAGE] = [200, 50];
const collator = new Intl.Collator(undefined, { numeric: true });
let tables = 0;

function compareNumbers(a, b) {
  const [first, second] = [a, b].map((cell) => NUMBER.exec(String(cell)));
  if (Number(a) !== Number(b) || !first || !second) return Number(a) - Number(b);
  const [x, y] = [first, second].map(([, sign, whole, part = ""]) => BigInt(sign + whole + part.padEnd(80, "0").slice(0, 80)));
  return (x > y) - (x < y);
}

// Numbers come before texts, also in a column that has both.
function compareTexts(a, b) {
  const [first, second] = [a, b].map((cell) => typeof cell === "number" || NUMBER.test(cell));
  return first && second ? compareNumbers(a, b) : second - first || collator.compare(fullText(a), fullText(b));
}

function cellView(cell, format) {
  const [text, full] = [cellText(cell, format), fullText(cell)];
  const kind = [isNumeric(format) && "number", format !== "text" && "unbroken", cell === null && "soft"].filter(Boolean).join(" ");
  const node = el("td", { class: kind || null, title: text !== full && full }, text);
  const more = () => button(`… show all ${text.length.toLocaleString("en")} characters`, () => fill(node, text), { class: "link" });
  return text.length > MAX_CELL ? fill(node, text.slice(0, MAX_CELL), more()) : node;
}

// `fetchPage` gets a page of the whole result. `openRow` gets the position of a row whose details are wanted.
export function tableView({ columns, rows, formats = [], truncated }, { fetchPage, openRow, unit = "row" } = {}) {
  const formatOf = (at) => formats[at] ?? "text";
  const [body, pager] = [el("tbody"), el("div", { class: "under" })];
  const heads = columns.map((name, at) => el("th", { scope: "col", class: isNumeric(formatOf(at)) && "number" }, button(name || `column ${at + 1}`, () => sortBy(at))));
  const isRemote = truncated && fetchPage;
  const size = el("span", { role: "status" });
  const [previous, next] = [button("Previous", () => go(offset - PAGE)), button("Next", () => go(offset + PAGE))];
  let [offset, sort, descending, total, latest] = [0, null, false, isRemote ? null : rows.length, null];

  function sorted() {
    const compare = isNumeric(formatOf(sort)) ? compareNumbers : compareTexts;
    const order = ({ [sort]: a }, { [sort]: b }) => (a === null || b === null ? (a === null) - (b === null) : (descending ? -1 : 1) * compare(a, b));
    return sort === null ? rows : rows.toSorted(order);
  }

  async function go(start) {
    const mark = (latest = {});
    let page = { total, rows: isRemote && sort !== null ? [] : sorted().slice(start, start + PAGE) };
    if (isRemote && (sort !== null || start + PAGE > rows.length)) {
      fill(size, "Reading all rows…");
      page = await fetchPage({ offset: start, limit: PAGE, sort, descending }).catch((error) => ({ error }));
    }
    if (mark !== latest) return;
    if (page.error) return fill(size, page.error.message);
    [offset, total] = [start, page.total ?? total];
    heads.forEach((head, at) => (head.ariaSort = at === sort ? (descending ? "descending" : "ascending") : null));
    fill(body, page.rows.map(rowView));
    const isPaged = total === null || total > PAGE;
    const all = total === null ? "more" : `${truncated && !isRemote ? "the first " : ""}${total.toLocaleString("en")}`;
    fill(size, isPaged ? `${unit[0].toUpperCase()}${unit.slice(1)}s ${(offset + 1).toLocaleString("en")} to ${(offset + page.rows.length).toLocaleString("en")} of ${all}` : `${truncated && !isRemote ? "The first " : ""}${count(total, unit)}`);
    previous.hidden = next.hidden = !isPaged;
    [previous.disabled, next.disabled] = [offset === 0, total !== null && offset + PAGE >= total];
  }

  function rowView(row) {
    const position = openRow ? rows.indexOf(row) : -1;
    const open = position >= 0 && button("Rows", () => openRow(position), { class: "link", "aria-label": `Rows behind ${fullText(row[0]).slice(0, 60)}` });
    return el("tr", {}, row.map((cell, at) => cellView(cell, formatOf(at))), openRow && el("td", { class: "number unbroken" }, open));
  }

  function sortBy(at) {
    [sort, descending] = at !== sort ? [at, false] : descending ? [null, false] : [at, true];
    go(0);
  }

  go(0);
  const extra = openRow && el("th", { scope: "col" }, el("span", { class: "unseen" }, "Details"));
  const table = el("table", {}, el("thead", {}, el("tr", {}, heads, extra)), body);
  fill(pager, size, el("span", { class: "row" }, previous, next));
  return el("div", { class: "rows" }, el("div", { class: "table", tabindex: 0, role: "group", "aria-label": `Table ${++tables}` }, table), pager);
}
