// The conversation: asking, stopping, and opening a saved run from its link.

import { answerView } from "./answer.js";
import * as api from "./api.js";
import { button, byId, el, fill, notice } from "./dom.js";
import { progressView } from "./progress.js";
import { sidebar } from "./sidebar.js";

const [db, plan, question, thread] = ["db", "plan", "question", "thread"].map(byId);
const side = sidebar(byId("side"), insertName);
let last = null; // The run that the next question follows.
let running = null;

function insertName(name) {
  question.setRangeText(`${name} `, question.selectionStart, question.selectionEnd, "end");
  showSide(false);
  question.focus();
}

function showSide(open) {
  document.body.classList.toggle("browsing", open);
  byId("menu").setAttribute("aria-expanded", open);
}

function setLast(id) {
  last = id;
  question.placeholder = id ? "Ask a follow-up" : "Ask a question";
  history.replaceState(null, "", id ? `#run=${id}` : location.pathname);
}

function setRunning(controller) {
  running = controller;
  byId("send").hidden = Boolean(controller);
  byId("stop").hidden = !controller;
}

function newTurn(text) {
  const body = el("div");
  const turn = el("article", { class: "turn" }, text && el("h2", {}, text), body);
  byId("empty").hidden = true;
  thread.append(turn);
  turn.scrollIntoView({ block: "start" });
  return body;
}

function show(body, run) {
  const isLatest = body.parentNode === thread.lastChild;
  const resume = () => work(body, (signal) => api.json(`runs/${run.run_id}/resume`, {}, signal), resume);
  if (run.columns) {
    fill(body, answerView(run, (sql) => correct(body, run, sql), resume));
  } else {
    const action = run.status === "running" ? button("Look again", openLink) : button("Resume", resume);
    fill(body, notice("", `This run is ${run.status}`, action));
  }
  if (isLatest) {
    if (run.columns) setLast(run.run_id);
    body.parentNode.scrollIntoView({ block: "start" });
  }
}

// A query that cannot run leaves the answer and the edit in place.
async function correct(body, run, sql) {
  const answer = await api.json("sql", { sql, instead_of: run.run_id });
  if (answer.error) throw new Error(answer.error);
  show(body, await api.run(answer.run_id));
  body.querySelector("[aria-selected=true]").focus();
  side.reloadHistory();
}

async function work(body, start, again) {
  if (running) return;
  const controller = new AbortController();
  const progress = progressView();
  setRunning(controller);
  fill(body, progress.node);
  body.parentNode.scrollIntoView({ block: "start" });
  try {
    const answer = await start(controller.signal, progress.listen);
    show(body, await api.run(answer.run_id));
  } catch (error) {
    const retry = button("Ask again", again);
    const stopped = controller.signal.aborted;
    fill(body, stopped ? notice("", "Stopped", retry) : notice("bad", "No answer", el("p", {}, error.message), retry));
  }
  if (document.activeElement === document.body || document.activeElement === byId("stop")) question.focus();
  setRunning(null);
  side.reloadHistory();
}

function ask(text) {
  if (running || !text.trim()) return;
  const body = newTurn(text);
  const asked = { question: text, db: db.value, plan: plan.value || null, follows: last };
  const go = () => work(body, (signal, listen) => api.ask(asked, listen, signal), go);
  question.value = "";
  go();
}

function startOver() {
  running?.abort();
  fill(thread);
  setLast(null);
  byId("empty").hidden = false;
}

async function openDatabase() {
  const name = db.value;
  const query = `db=${encodeURIComponent(name)}`;
  fill(byId("suggestions"), el("p", { class: "soft" }, "Reading the schema…"));
  side.open(name);
  try {
    const [{ plans }, schema] = await Promise.all([api.json(`plans?${query}`), api.json(`schema?${query}&limit=1`)]);
    if (name !== db.value) return;
    fill(plan, plans.map((one) => el("option", { selected: one.default, title: one.description }, one.name)));
    fill(byId("suggestions"), schema.suggestions.map((text) => button(text, () => ask(text))));
  } catch (error) {
    fill(plan);
    const retry = button("Try again", openDatabase);
    fill(byId("suggestions"), notice("bad", "This database cannot be opened", el("p", {}, error.message), retry));
  }
}

async function openLink() {
  const id = new URLSearchParams(location.hash.slice(1)).get("run");
  startOver();
  showSide(false);
  if (!id) return;
  try {
    const run = await api.run(id);
    if (run.db !== db.value) {
      db.value = run.db;
      openDatabase();
    }
    history.replaceState(null, "", `#run=${run.run_id}`);
    const earlier = (run.history ?? []).map((turn) => turn.question).join(" → ");
    if (earlier) thread.append(el("p", { class: "soft earlier" }, `After: ${earlier}`));
    show(newTurn(run.question || "A query"), run);
  } catch (error) {
    fill(newTurn(), notice("bad", "This link leads to no answer", el("p", {}, error.message)));
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  dispatchEvent(new Event("themechange"));
}

async function start() {
  try {
    fill(db, (await api.json("databases")).databases.map((name) => el("option", { value: name }, name)));
  } catch (error) {
    fill(thread, notice("bad", "The page cannot start", el("p", {}, error.message)));
    return addEventListener("serverback", start, { once: true });
  }
  openDatabase();
  openLink();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light"));
prefersDark.onchange();
byId("theme").onclick = () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  prefersDark.onchange();
};
byId("composer").onsubmit = (event) => {
  event.preventDefault();
  ask(question.value);
};
question.onkeydown = (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) byId("composer").onsubmit(event);
};
onkeydown = (event) => {
  if (event.key !== "Escape") return;
  if (document.body.classList.contains("browsing")) showSide(false);
  else running?.abort();
};
byId("stop").onclick = () => running?.abort();
byId("menu").onclick = () => showSide(!document.body.classList.contains("browsing"));
byId("new").onclick = () => {
  startOver();
  question.focus();
};
db.onchange = () => {
  startOver();
  openDatabase();
};
onhashchange = openLink;
start();
