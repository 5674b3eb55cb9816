// The steps of a run, as they happen.

import { el, fill, seconds } from "./dom.js";

const DOING = {
  schema_linking: "Finding the tables",
  search_metrics: "Looking for metrics",
  date_parser: "Working out the dates",
  doc_search: "Reading the documents",
  restate: "Reading the conversation",
  measure_change: "Comparing the periods",
  split_change: "Splitting the change",
  drill_change: "Looking into the largest part",
  generate_sql: "Writing the query",
  reasoning: "Exploring the data",
  selection: "Comparing the candidates",
  execute_sql: "Checking and running the query",
  reflect: "Reviewing the result",
  output: "Finishing",
};

export function progressView() {
  const steps = el("ol", { "aria-live": "polite" });
  const status = el("p", { class: "soft" }, "Starting…");
  const bar = el("progress", { hidden: true, "aria-label": "Progress" });
  const notices = el("div", { role: "status" });
  const rows = new Map();

  function listen({ kind, text, done, total, step }) {
    if (kind === "notice") notices.append(el("p", {}, text));
    if (kind === "step") {
      const name = Object.hasOwn(DOING, text) ? DOING[text] : text;
      const place = [step.branch, step.spliced && `round ${step.round}`].filter(Boolean).join(", ");
      rows.set(step.id, el("li", { class: "busy" }, name, place && el("span", { class: "soft" }, place)));
      steps.append(rows.get(step.id));
    }
    if (kind === "done") {
      rows.get(step.id).className = step.error || step.query_error ? "failed" : "done";
      rows.get(step.id).append(el("span", { class: "soft" }, seconds(step.seconds)));
    }
    fill(status, kind === "progress" && text);
    bar.hidden = !total;
    if (total) bar.value = done / total;
  }
  return { node: el("div", { class: "progress" }, steps, notices, status, bar), listen };
}
