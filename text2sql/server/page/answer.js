// One answer: its rows, its query, why it can be trusted, and what can be done with it.

import * as api from "./api.js";
import { chartView } from "./chart.js";
import { button, count, el, fill, notice, seconds, tabs } from "./dom.js";
import { graphView } from "./graph.js";
import { cellText, tableView } from "./table.js";

const ENDINGS = {
  refused: ["bad", "This query was not run"],
  unanswerable: ["", "The data cannot answer this"],
  failed: ["bad", "No answer"],
};
const CONFIDENCE = {
  high: "It rests on a verified query or a definition, or passed every check, or separate attempts agreed.",
  medium: "The checks found no serious fault, but nothing confirms that it means what you asked.",
  low: "The checks or other attempts cast doubt on it. Read the query before you rely on it.",
};

// `runSql` runs another query in place of this answer's, and `again` resumes a run that failed.
export function answerView(run, runSql, again) {
  const status = el("p", { class: "said", role: "status" });
  const trying = (action) => async (event) => {
    const source = event.currentTarget;
    if (source.ariaBusy === "true") return;
    source.ariaBusy = "true";
    status.className = "said";
    fill(status, "Working…");
    try {
      fill(status, await action());
    } catch (error) {
      status.className = "said bad";
      fill(status, error.message);
    }
    source.ariaBusy = "false";
    status.scrollIntoView({ block: "nearest" });
  };
  const steps = run.trace.length > 0 && { Steps: () => graphView(run) };
  const query = run.sql && { Query: () => queryView(run, (sql) => trying(() => runSql(sql()))) };
  const ending = ENDINGS[run.status];
  return el(
    "div",
    { class: `answer ${run.status}` },
    ending && notice(...ending, el("p", { class: "reason" }, run.error), run.status === "failed" && button("Try again", again)),
    run.text ? sectionsView(run) : run.columns.length > 0 && resultView(run),
    run.clarify && clarifyView(run.clarify, (sql) => trying(() => runSql(sql))),
    run.warnings.map((text) => notice("warn", "Warning", el("p", {}, text))),
    basisView(run),
    run.rivals.length > 0 && rivalsView(run, (sql) => trying(() => runSql(sql))),
    (query || steps) && tabs({ ...query, ...steps }),
    status,
    actionsView(run, trying),
  );
}

function sectionsView(run) {
  const section = ({ title, columns, rows }, place) =>
    el("details", { class: "rivals", open: place < 3 }, el("summary", {}, title), tableView(columns, rows));
  return el("div", { class: "result" }, run.text.split("\n").map((line) => el("p", { class: "summary" }, line)), run.sections.map(section));
}

function clarifyView({ question, options: [taken, ...others] }, choose) {
  return notice("", question, el("p", {}, `This answer takes it as: ${taken.label}`), others.map(({ label, sql }) => button(label, choose(sql))));
}

function resultView(run) {
  if (!run.rows.length) {
    return notice("", "No rows match", el("p", {}, "The query ran, and its result is empty."));
  }
  const summary = el("p", { class: "summary", hidden: localStorage.getItem("summary") === "off" }, run.summary);
  const toggle = el("input", { type: "checkbox", checked: !summary.hidden });
  toggle.onchange = () => {
    summary.hidden = !toggle.checked;
    localStorage.setItem("summary", toggle.checked ? "on" : "off");
  };
  const size = count(run.rows.length, "row");
  return el(
    "div",
    { class: "result" },
    run.truncated && el("p", { class: "cut" }, `Only the first ${size} are shown. A download has them all.`),
    summary,
    Object.keys(run.charts).length > 0 && chartView(run.charts),
    tableView(run.columns, run.rows),
    el("div", { class: "under" }, el("span", {}, size), el("label", {}, toggle, "Summary")),
  );
}

function basisView(run) {
  const lines = [
    run.confidence && [el("span", { class: `badge ${run.confidence}` }, `${run.confidence} confidence`), CONFIDENCE[run.confidence]],
    run.restated && run.restated !== run.question && ["Taken as", run.restated],
    run.explanation && ["In words", run.explanation],
    ...run.assumptions.map((text) => ["Assumed", text]),
    run.plan === "sql" && run.status === "answered" && ["Edited", "The query was run as it was written."],
    run.from_example && ["Verified", `The query was saved for “${run.example || run.question}”.`],
    run.metrics.length > 0 && ["Metrics", `Computed by your team's definition of ${run.metrics.join(", ")}.`],
    ...run.dates.map((range) => ["Dates", `“${range.text}” is ${rangeText(range)}.`]),
    ...run.repairs.map((repair) => ["Mended", repair.message]),
    ...run.dismissed.map((doubt) => ["Doubt dismissed", `${doubt.message} The model kept the query: ${doubt.dismissal}`]),
    ...run.citations.map((passage) => ["Read", `${passage.title} (${passage.file}, line ${passage.line})`]),
  ].filter(Boolean);
  return lines.length > 0 && el("dl", { class: "basis" }, lines.map(([name, text]) => [el("dt", {}, name), el("dd", {}, text)]));
}

function rangeText({ start, end }) {
  const last = end && new Date(Date.parse(end) - 86400000).toISOString().slice(0, 10);
  if (start && last) return start === last ? start : `${start} to ${last}`;
  return start ? `from ${start}` : `up to ${last}`;
}

function rivalsView(run, choose) {
  const rival = ({ sql, votes, rows }) =>
    el(
      "li",
      {},
      el("pre", {}, sql),
      el("p", { class: "soft" }, `${votes ? count(votes, "vote") : "As the model wrote it"}. ${rows.length ? `It begins: ${rows[0].map(cellText).join(", ")}` : "It has no rows."}`),
      button("Use this reading", choose(sql)),
    );
  const title = el("summary", {}, `The question has ${count(run.rivals.length, "other reading")}`);
  return el("details", { class: "rivals", open: run.confidence === "low" }, title, el("ul", {}, run.rivals.map(rival)));
}

function queryView(run, running) {
  const editor = el("textarea", { class: "sql", "aria-label": "SQL", spellcheck: "false", autocapitalize: "off" });
  editor.value = run.sql;
  editor.rows = Math.min(Math.max(run.sql.split("\n").length, 3), 14);
  const go = button("Run this query", running(() => editor.value), { title: "Ctrl+Enter" });
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) go.click();
  };
  const before = run.repairs.length > 0 && el("details", {}, el("summary", {}, "Before it was mended"), el("pre", {}, run.repairs[0].before));
  const sources = run.ran_on.map(({ source, rows, sql }) =>
    el("details", {}, el("summary", {}, `${source} sent ${count(rows, "row")}`), el("pre", {}, sql)),
  );
  return el("div", {}, editor, el("div", { class: "under" }, el("span", {}, "You can edit it. It can only read."), go), before, sources);
}

function actionsView(run, trying) {
  const download = (format) => async () => {
    const blob = await (await api.request(`runs/${run.run_id}/download?format=${format}`)).blob();
    const link = el("a", { href: URL.createObjectURL(blob), download: `${run.run_id}.${format}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  };
  const judge = (verdict) => async () => {
    const { saved_example, withdrew_example } = await api.json(`runs/${run.run_id}/feedback`, { verdict });
    for (const [name, one] of Object.entries(verdicts)) one.ariaPressed = name === verdict;
    if (withdrew_example) return "It is no longer a verified example.";
    if (verdict === "wrong") return "Noted. You can edit the query, or say in a follow-up what is wrong.";
    return saved_example ? "Saved as a verified example. It will guide questions like it." : "Noted.";
  };
  const share = async () => {
    const link = `${location.origin}${location.pathname}#run=${run.run_id}`;
    const copied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
    return copied ? "The link is copied." : link;
  };
  const verdict = (name) => button(`This is ${name}`, trying(judge(name)), { "aria-pressed": String(run.feedback?.verdict === name) });
  const verdicts = { right: verdict("right"), wrong: verdict("wrong") };
  const { calls, seconds: time } = run.usage;
  const megabytes = (run.bytes_scanned / 1e6).toLocaleString(undefined, { maximumFractionDigits: 1 });
  const scanned = run.bytes_scanned == null ? "" : `. The database read ${megabytes} MB`;
  return el(
    "div",
    { class: "actions" },
    run.columns.length > 0 && [
      Object.values(verdicts),
      ["csv", "xlsx"].map((format) => button(`Download ${format === "csv" ? "CSV" : format}`, trying(download(format)))),
    ],
    button("Copy link", trying(share)),
    el("span", { class: "soft" }, `${calls ? count(calls, "model call") : "No model call"}, ${seconds(time)}${scanned}`),
  );
}
