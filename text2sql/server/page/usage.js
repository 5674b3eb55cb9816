// What each user has asked and spent, and the questions that fail most.

import { button, count, el, field, saveAs, select, show, soft, statusLine, when } from "./dom.js";
import { tableView } from "./table.js";

const COUNTS = { questions: "Questions", failed: "Failed or wrong", queries: "Queries", downloads: "Downloads", refusals: "Refusals", tokens: "Tokens" };
const REASONS = { failed: "no query ran", unanswerable: "the data cannot answer it", refused: "refused", wrong: "marked wrong" };

export function usageScreen(api, place, { signal }) {
  const days = select([[1, "Today"], [7, "7 days"], [30, "30 days"], [365, "A year"]], place.get("days") ?? 30, { onchange: () => (location.hash = `usage&days=${days.value}`) });
  const since = new Date(Date.now() - (days.value - 1) * 86400000).toISOString().slice(0, 10);
  const [report, { node: status, trying }] = [el("div", { class: "result" }), statusLine()];
  const exportTrail = async () => saveAs("audit.csv", await api.request(`audit?format=csv&since=${since}`));

  show(report, api.patiently(() => api.get("usage", { since }), signal), ({ users, failing, without_price, limits }) => {
    const counts = Object.keys(COUNTS);
    const rows = users.map((one) => [one.user, ...counts.map((key) => one[key]), without_price && !one.cost ? null : one.cost]);
    const reasons = (one) => Object.entries(one.reasons).map(([name, times]) => `${REASONS[name]} (${times})`).join(", ");
    const failures = failing.map((one) => [one.question, one.db, one.failed, one.asked, reasons(one)]);
    const left = limits.map(({ limit, whose, most, used, until }) => [whose === "yours" ? limit : `${limit}, for all of ${whose}`, used, Math.max(most - used, 0), when(until)]);
    return [
      left.length > 0 && [el("h3", {}, "Your limits"), tableView({ columns: ["Limit", "Used", "Left", "Begins again"], rows: left, formats: ["text", "number", "number", "text"] })],
      el("h3", {}, "By user"),
      rows.length ? tableView({ columns: ["User", ...Object.values(COUNTS), "US dollars"], rows, formats: ["text", ...counts.map(() => "number"), "money"] }) : soft("Nothing was asked."),
      without_price > 0 && soft(`The cost leaves out ${count(without_price, "run")} whose model has no known price.`),
      el("h3", {}, "The questions that fail most"),
      failures.length ? tableView({ columns: ["Question", "Database", "Failed", "Asked", "How"], rows: failures, formats: ["text", "text", "number", "number", "text"] }) : soft("None has failed."),
    ];
  });
  const tools = el("div", { class: "row title" }, el("h2", {}, "Usage"), field("Over", days), api.me.admin && button("Export the audit trail", trying(exportTrail)));
  return el("div", { class: "screen" }, tools, status, report);
}
