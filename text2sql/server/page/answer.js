// One answer: first its result, then what it means and any doubt, and last what can be done with it.

import { actionsView } from "./actions.js";
import { basisView } from "./basis.js";
import { drawingView } from "./chart.js";
import { changeableChart } from "./chart_controls.js";
import { button, count, el, fill, notice, show, soft, statusLine, tabs, textArea } from "./dom.js";
import { fullText } from "./format.js";
import { graphView } from "./graph.js";
import { tableView } from "./table.js";

const ENDINGS = {
  refused: ["bad", "This query was not run"],
  unanswerable: ["", "The data cannot answer this"],
  failed: ["bad", "No answer"],
};

// `turn` has what only the conversation can do: `replace`, `resume`, `ask`, `openRow` and `followUp`.
export function answerView(api, run, turn) {
  const { node: status, trying } = statusLine();
  const choose = (body) => trying(() => turn.replace(api.post(`runs/${run.run_id}/choose`, body())));
  const ending = ENDINGS[run.status];
  return el(
    "div",
    { class: `answer ${run.status}` },
    ending && notice(...ending, el("p", { class: "reason" }, run.error), run.status === "failed" && run.plan !== "sql" && button("Try again", turn.resume)),
    run.text ? sectionsView(run) : run.columns.length > 0 && resultView(api, run, turn),
    run.clarify && clarifyView(run.clarify, choose, Boolean(api.me.user)),
    basisView(run),
    run.warnings.filter((text) => text !== run.error).map((text) => notice("warn", "A doubt", el("p", {}, text))),
    run.review && soft(`${run.review.reviewer} ${run.review.status} what was proposed about this answer. ${run.review.reason}`),
    run.rivals.length > 0 && rivalsView(run, choose),
    workingsView(api, run, turn, trying),
    status,
    actionsView(api, run, turn, trying),
    run.next_questions.length > 0 && el("div", { class: "next", role: "group", "aria-label": "Ask next" }, run.next_questions.map((text) => button(text, () => turn.ask(text)))),
  );
}

function resultView(api, run, turn) {
  if (!run.rows.length) return notice("", "No rows match", el("p", {}, "The query ran, and its result is empty."));
  const isFigure = run.chart.choice.kind === "figure" && run.chart.choice.y.length === run.columns.length;
  const openRow = run.rows.length > 1 && /\bgroup\s+by\b/i.test(run.sql) ? turn.openRow : null;
  const fetchPage = (parameters) => api.get(`runs/${run.run_id}/rows`, parameters);
  return el(
    "div",
    { class: "result" },
    !isFigure && el("p", { class: "summary" }, run.summary),
    run.chart.numbers.length > 0 && changeableChart(api, run, openRow),
    !isFigure && tableView(run, { fetchPage, openRow }),
  );
}

function sectionsView(run) {
  function section(one, place) {
    const query = one.sql && el("details", {}, el("summary", {}, "Its query"), el("pre", { tabindex: 0 }, one.sql));
    const named = (name) => name.replace(/^(earlier|later)(?=_|$)/, (period) => run.dates[period === "earlier" ? 0 : 1].text);
    const columns = one.chart && run.dates.length === 2 ? one.columns.map((name) => named(name).replaceAll("_", " ")) : one.columns;
    const content = () => [one.explanation && soft(one.explanation), one.chart && drawingView(one.chart), tableView({ ...one, columns }), query];
    return folded(one.title, content, { class: "section", open: place < 3 });
  }
  return el("div", { class: "result" }, run.text.split("\n").map((line) => el("p", { class: "summary" }, line)), run.sections.map(section));
}

// Its content is made when it is first opened.
function folded(title, content, attributes) {
  const inside = el("div", { class: "result" });
  const ontoggle = () => inside.firstChild ?? fill(inside, content());
  return el("details", { ...attributes, ontoggle }, el("summary", {}, title), inside);
}

function clarifyView({ question, options }, choose, isReviewed) {
  const keep = el("input", { type: "checkbox" });
  const option = ({ label }, at) => button(label, choose(() => ({ option: at + 1, keep: keep.checked })), { "aria-pressed": String(at === 0) });
  const remember = el("label", {}, keep, isReviewed ? "Propose my choice for everyone" : "Remember my choice");
  return notice("ask", question, el("p", {}, `This answer takes it as: ${options[0].label}`), el("div", { class: "row" }, options.map(option)), remember);
}

function rivalsView(run, choose) {
  const rival = ({ sql, votes, rows, warnings }, at) =>
    el(
      "li",
      {},
      el("p", {}, `${rows.length ? `It begins: ${rows[0].map(fullText).join(", ")}` : "It has no rows"}. `, el("span", { class: "soft" }, votes ? count(votes, "vote") : "As the model wrote it")),
      warnings.map((text) => notice("warn", "A doubt", el("p", {}, text))),
      el("details", {}, el("summary", {}, "Its query"), el("pre", { tabindex: 0 }, sql)),
      button("Use this reading", choose(() => ({ option: at + 1, reading: true }))),
    );
  const title = el("summary", {}, `The question has ${count(run.rivals.length, "other reading")}`);
  return el("details", { class: "rivals", open: run.confidence === "low" }, title, el("ul", {}, run.rivals.map(rival)));
}

function workingsView(api, run, turn, trying) {
  function steps() {
    const node = el("div", {}, soft("Loading…"));
    show(node, api.run(run.run_id, true), graphView);
    return node;
  }
  const panels = { ...(run.sql && { Query: () => queryView(api, run, turn, trying) }), ...(run.trace.length > 0 && { Steps: steps }) };
  return Object.keys(panels).length > 0 && folded(run.sql ? "Show the query" : "Show the steps", () => tabs(panels), { class: "workings" });
}

// A query that cannot run leaves the answer and the edit in place.
function queryView(api, run, turn, trying) {
  const draft = `edit of ${run.run_id}`;
  const editor = textArea(sessionStorage.getItem(draft) ?? run.sql, { class: "sql", "aria-label": "SQL", spellcheck: "false", autocapitalize: "off", rows: Math.min(Math.max(run.sql.split("\n").length, 3), 14) });
  let running = null;
  async function runEdit() {
    running = new AbortController();
    stop.hidden = false;
    try {
      await turn.replace(api.post("sql", { sql: editor.value, instead_of: run.run_id }, running.signal));
      sessionStorage.removeItem(draft);
    } catch (error) {
      if (!running.signal.aborted) throw error;
      return "The query was stopped.";
    } finally {
      stop.hidden = true;
    }
  }
  const go = button("Run this query", trying(runEdit), { title: "Ctrl+Enter" });
  const stop = button("Stop the query", () => running.abort(), { hidden: true });
  const undo = button("Undo the edit", () => ((editor.value = run.sql), editor.oninput(), editor.focus()), { hidden: editor.value === run.sql });
  editor.oninput = () => {
    undo.hidden = editor.value === run.sql;
    sessionStorage.setItem(draft, editor.value);
  };
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) go.click();
  };
  const inside = (title, sql) => el("details", {}, el("summary", {}, title), el("pre", { tabindex: 0 }, sql));
  return el(
    "div",
    {},
    editor,
    el("div", { class: "under" }, el("span", {}, "You can edit it. It can only read."), el("span", { class: "row" }, undo, stop, go)),
    run.repairs.length > 0 && inside("Before it was mended", run.repairs[0].before),
    run.ran_on.map(({ source, rows, sql }) => inside(`${source} sent ${count(rows, "row")}`, sql)),
  );
}
