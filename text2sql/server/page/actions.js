// What can be done with an answer: judge it, download it, pin it and share it.

import { formDialog } from "./dialog.js";
import { button, count, el, field, saveAs, seconds, select, textArea } from "./dom.js";
import { copyLink, shareDialog } from "./sharing.js";

const FORMULA = /^([\t\r]|\s*[=+\-@])/;
const NUMBER = /^[+-]?\d+(\.\d+)?$/;
const MARKED = "In the CSV, text that begins with =, +, - or @ has an apostrophe before it, so that no spreadsheet runs it. The xlsx has it as it is.";

export function actionsView(api, run, turn, trying) {
  const path = `runs/${run.run_id}`;
  const node = el("div", { class: "actions" });

  const download = (format) => async () => {
    await saveAs(`${run.run_id}.${format}`, await api.request(`${path}/download?format=${format}&bom=true`));
    const isMarked = (cell) => typeof cell === "string" && FORMULA.test(cell) && !NUMBER.test(cell);
    return format === "csv" && (run.truncated || [run.columns, ...run.rows].some((row) => row.some(isMarked))) && MARKED;
  };

  const judge = (verdict) => async () => {
    const comment = textArea(verdict === "wrong" ? (run.feedback?.comment ?? "") : "", { rows: 3, maxlength: 10000 });
    const send = () => api.post(`${path}/feedback`, { verdict, comment: comment.value });
    const isExplained = verdict === "wrong" && api.me.user;
    const done = await (isExplained ? formDialog(node, "What is wrong?", field("For the reviewers, if you like", comment), "Send", send) : send());
    if (!done) return;
    run.feedback = { verdict, comment: comment.value };
    for (const [name, one] of Object.entries(verdicts)) one.ariaPressed = name === verdict;
    if (done.proposed) return "It has gone to the reviewers.";
    if (done.withdrew_example) return "It is no longer a verified example.";
    if (verdict === "wrong") return "Noted. You can edit the query, or say in a follow-up what is wrong.";
    return done.saved_example ? "Saved as a verified example. It will guide questions like it." : "Noted.";
  };

  async function pin() {
    const own = (await api.get("boards")).boards.filter((board) => board.may_pin);
    const name = el("input", { value: "My board", maxlength: 200 });
    const naming = field("The new board's title", name);
    const board = select([...own.map((one) => [one.id, one.title]), ["", "A new board"]], null, { onchange: () => (naming.hidden = board.value !== "") });
    const title = el("input", { value: (run.restated || run.question || "A query").slice(0, 200), required: true, maxlength: 200 });
    naming.hidden = own.length > 0;
    const pinned = await formDialog(node, "Pin to a board", [field("Board", board), naming, field("Title of the tile", title)], "Pin", async () => {
      const id = board.value || (await api.post("boards", { title: name.value })).id;
      return api.post(`boards/${id}/tiles`, { run_id: run.run_id, title: title.value });
    });
    return pinned && `Pinned to ${pinned.title}.`;
  }

  const link = new URL(`#run=${run.run_id}`, api.base).href;
  async function share() {
    const save = async (readers) => (run.shared_with = (await api.post(`${path}/share`, { with: readers })).shared_with);
    return (await shareDialog(node, "Share this answer", link, run.shared_with, save)) && (run.shared_with.length ? copyLink(link) : "It is not shared.");
  }

  const verdict = (name) => button(`This is ${name}`, trying(judge(name)), { "aria-pressed": String(run.standing === name) });
  const verdicts = { right: verdict("right"), wrong: verdict("wrong") };
  const { calls, seconds: time } = run.usage;
  const megabytes = (run.bytes_scanned / 1e6).toLocaleString(undefined, { maximumFractionDigits: 1 });
  const scanned = run.bytes_scanned == null ? "" : `. The database read ${megabytes} MB`;
  const hasRows = run.columns.length > 0;
  node.append(
    ...[
      run.status !== "refused" && button("Follow up", turn.followUp),
      hasRows && verdicts.right,
      run.status !== "refused" && verdicts.wrong,
      ...(hasRows ? [button("Download CSV", trying(download("csv"))), button("Download xlsx", trying(download("xlsx")))] : []),
      !api.isEmbedded && hasRows && !run.text && button("Pin", trying(pin)),
      !api.isEmbedded && (api.me.user ? button("Share", trying(share)) : button("Copy link", trying(() => copyLink(link)))),
      el("span", { class: "soft" }, `${calls ? count(calls, "model call") : "No model call"}, ${seconds(time)}${scanned}`),
    ].filter(Boolean),
  );
  return node;
}
