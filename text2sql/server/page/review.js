// The review queue: what people have proposed, with its question, its query and its rows.

import { listOf } from "./basis.js";
import { button, el, field, fill, notice, select, show, soft, statusLine, textArea, when } from "./dom.js";
import { tableView } from "./table.js";

const KINDS = { right: "Marked right", corrected: "A corrected query", choice: "A choice to keep", wrong: "Marked wrong" };
const EFFECTS = {
  right: "To approve it makes it a verified example for everyone.",
  corrected: "To approve it makes it a verified example for everyone.",
  choice: "To approve it adds the note to every prompt.",
  wrong: "To approve it withdraws any example behind it. If you correct the query, that becomes one.",
};

function rowsView(found) {
  if (found.error) return notice("bad", "The query does not run", el("p", {}, found.error));
  const doubts = found.doubts.map((text) => notice("warn", "A doubt", el("p", {}, text)));
  return found.columns.length > 0 && el("div", { class: "result" }, tableView(found), listOf([["In words", found.explanation]]), doubts);
}

function proposalView(api, found) {
  const path = `proposals/${found.id}`;
  const [isOpen, { node: status, trying }] = [found.status === "open", statusLine()];
  const [question, sql, note, reason] = [found.question, found.sql, found.note, found.reason].map((text) => textArea(text, { rows: 1, readonly: !isOpen }));
  const rows = el("div", {}, rowsView(found));
  const decide = (decision, body) =>
    trying(async () => {
      await api.post(`${path}/${decision}`, { reason: reason.value, ...body() });
      location.hash = "review";
    });
  sql.className = "sql";
  for (const [name, box] of Object.entries(isOpen ? { question, sql, note, reason } : {})) {
    const draft = `${name} of ${path}`;
    box.value = sessionStorage.getItem(draft) ?? box.value;
    box.oninput = () => sessionStorage.setItem(draft, box.value);
  }
  return el(
    "section",
    { class: "card" },
    el("h3", {}, KINDS[found.kind]),
    soft(`By ${found.by}, about ${found.db}, ${when(found.created)}. `, isOpen ? EFFECTS[found.kind] : `It was ${found.status} by ${found.reviewer}.`),
    found.comment && notice("", "They wrote", el("p", {}, found.comment)),
    field("Question", question),
    found.evidence && soft(`With the evidence: ${found.evidence}`),
    found.kind === "choice" && field("Note", note),
    field("Query", sql),
    rows,
    field("Your reason, if you like. Its author will see it.", reason),
    isOpen &&
      el(
        "div",
        { class: "row" },
        button("Approve", decide("approve", () => ({ question: question.value, sql: sql.value, note: note.value })), { class: "primary" }),
        button("Reject", decide("reject", () => ({}))),
        button("Run the edited query", trying(async () => fill(rows, rowsView(await api.post(`${path}/preview`, { sql: sql.value }))))),
      ),
    status,
  );
}

export function reviewScreen(api, place, { signal }) {
  const statuses = [["open", "Open"], ["approved", "Approved"], ["rejected", "Rejected"]];
  const status = select(statuses, place.get("status"), { onchange: () => (location.hash = `review&status=${status.value}`) });
  const [list, detail, id] = [el("div"), el("div", { class: "details" }), place.get("id")];
  const entry = (one) =>
    el("li", {}, el("a", { href: `#review&status=${one.status}&id=${one.id}`, "aria-current": one.id === id && "true" }, one.question || one.sql), el("small", { class: "soft" }, `${KINDS[one.kind]} · ${one.by}`));
  show(list, api.patiently(() => api.get("proposals", { status: status.value }), signal), ({ proposals }) =>
    proposals.length ? el("ul", { class: "entries" }, proposals.map(entry)) : soft(`No proposal is ${status.value}.`),
  );
  if (id) show(detail, api.get(`proposals/${encodeURIComponent(id)}`), (found) => proposalView(api, found));
  return el("div", { class: "screen wide" }, el("h2", {}, "Review"), el("div", { class: `split${id ? " chosen" : ""}` }, el("div", { class: "choices" }, field("Show", status), list), detail));
}
