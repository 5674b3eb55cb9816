// What an answer means and rests on, in plain words.

import { el } from "./dom.js";
import { rangeText } from "./format.js";

const CONFIDENCE = {
  high: "It rests on a verified query or a definition, or passed every check, or separate attempts agreed.",
  medium: "The checks found no serious fault, but nothing confirms that it means what you asked.",
  low: "The checks or other attempts cast doubt on it. Check what it counted before you rely on it.",
};
const HOW = {
  edited: ["Edited", "The query was run as it was written."],
  reading: ["Reading", "You chose this reading of the question."],
  rerun: ["Run again", "The query was run again, under your own rights."],
};

export function listOf(lines) {
  const shown = lines.filter(Boolean);
  return shown.length > 0 && el("dl", { class: "basis" }, shown.map(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]));
}

export const meaningOf = (run) => [
  run.explanation && ["In words", run.explanation],
  ...run.dates.map((range) => ["Dates", `“${range.text}” is ${rangeText(range)}.`]),
  ...run.assumptions.map((text) => ["Assumed", text]),
];

export const basisView = (run) =>
  listOf([
    run.restated && run.restated !== run.question && ["Taken as", run.restated],
    ...meaningOf(run),
    run.status === "answered" && HOW[run.how],
    ...run.repairs.map((repair) => ["Mended", repair.message]),
    ...run.dismissed.map((doubt) => ["Doubt dismissed", `${doubt.message} The model kept the query: ${doubt.dismissal}`]),
    run.confidence && [el("span", { class: `badge ${run.confidence}` }, `${run.confidence} confidence`), CONFIDENCE[run.confidence]],
    run.from_example && ["Verified", `The query was saved for “${run.example || run.question}”.`],
    run.metrics.length > 0 && ["Metrics", `Computed by your team's definition of ${run.metrics.join(", ")}.`],
    run.examples.length > 0 && ["Examples", run.examples.map((question) => `“${question}”`).join(", ")],
    run.notes.length > 0 && ["Notes", el("ul", {}, run.notes.map((note) => el("li", {}, note)))],
    ...run.citations.map((passage) => ["Read", `${passage.title} (${passage.file}, line ${passage.line})`]),
  ]);
