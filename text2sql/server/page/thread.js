// A conversation: its turns, and the box for the next question. The page and the embedded component both use it.

import { button, el, fill, problem, show, soft } from "./dom.js";
import { Turn } from "./turn.js";

const NEAR = "600px";

export class Thread {
  // `settings` gives the `db`, `plan` and `uploads` of the next question. `changed` gets each run that is begun here.
  constructor(api, signal, settings, changed, tools = null) {
    Object.assign(this, { api, signal, settings, changed, turns: [], target: null });
    this.list = el("div", { class: "thread" });
    this.empty = el("section", { class: "empty", hidden: true });
    this.aim = el("div", { class: "aim", hidden: true });
    this.box = el("textarea", { rows: 1, "aria-label": "Your question", onkeydown: (event) => this.#onKey(event) });
    this.send = el("button", { class: "primary" }, "Ask");
    const scroll = el("div", { class: "scroll" }, this.empty, this.list);
    const form = el("form", { class: "composer", onsubmit: (event) => this.#submit(event) }, this.aim, el("div", { class: "line" }, this.box, this.send), tools);
    this.node = el("div", { class: "asking", onkeydown: (event) => event.key === "Escape" && this.stop() }, scroll, form);
    this.node.onmousedown = (event) => void (event.detail > 1 && this.#isRunning() && event.preventDefault()); // A double click on a suggestion selects nothing.
    // Only answers near the screen are fetched and drawn, so a long conversation opens at once.
    const load = (entries) => entries.filter((one) => one.isIntersecting).forEach(({ target }) => this.#load(target));
    this.watcher = new IntersectionObserver(load, { root: scroll, rootMargin: NEAR });
    this.update();
  }

  suggest(db) {
    const offered = el("div", { class: "suggestions" }, soft("Reading the schema…"));
    fill(this.empty, el("h2", {}, "Ask about your data"), el("p", {}, "Each answer says what it counted. Nothing is ever written to the database."), offered).hidden = false;
    const buttons = ({ suggestions }) => suggestions.map((text) => button(text, () => this.ask(text)));
    show(offered, this.api.patiently(() => this.api.get("schema", { db, limit: 1 }), this.signal), buttons, "This database cannot be opened");
  }

  // `runId` names a version to show and scroll to. By default that is the last turn.
  open(turns, runId = null) {
    const holds = (turn, id) => turn.versions.some((one) => one.run_id === id);
    for (const saved of turns) {
      const after = this.turns.find((turn) => holds(turn, saved.follows));
      const turn = this.#add(saved.question, after, saved.versions, holds(saved, runId) ? runId : saved.run_id);
      this.watcher.observe(turn.node);
    }
    const [wanted, last] = [this.turns.find((turn) => holds(turn, runId)), this.turns.at(-1)];
    const scroll = () => (wanted ?? last).node.scrollIntoView({ block: "start" });
    scroll();
    Promise.all([...new Set([wanted ?? last, last])].map((turn) => turn.load())).then(scroll);
    this.update();
  }

  fail(title, error) {
    fill(this.list, problem(title, error));
  }

  ask(question, after = this.#followed()) {
    if (!question.trim()) return false;
    return this.begin(question, after, () => this.api.post("ask", { ...this.settings(), question, follows: after?.runId, detach: true }));
  }

  begin(question, after, post) {
    if (this.#isRunning()) return false;
    const turn = this.#add(question, after);
    this.target = null;
    turn.start(post);
    turn.node.scrollIntoView({ block: "start" });
    this.box.focus({ preventScroll: true });
    return true;
  }

  aimAt(turn) {
    this.target = turn;
    this.setDraft(this.box.value); // It is kept with its target.
    this.update();
    this.box.focus();
  }

  setDraft(text) {
    this.box.value = text;
    this.box.dispatchEvent(new Event("input"));
  }

  // Whether these stored turns hold a run that this thread does not know, as after a question in another tab.
  lacks(turns) {
    const known = new Set(this.turns.flatMap((turn) => turn.versions.map((one) => one.run_id)));
    return !this.#isRunning() && turns.some((turn) => turn.versions.some((one) => !known.has(one.run_id)));
  }

  stop() {
    for (const turn of this.turns) turn.stop();
  }

  update() {
    const isAimed = this.target && this.target !== this.turns.at(-1);
    this.send.ariaDisabled = String(this.#isRunning());
    this.box.placeholder = this.turns.length ? "Ask a follow-up" : "Ask a question";
    this.aim.hidden = !isAimed;
    if (isAimed) fill(this.aim, el("span", {}, `Following up on: ${this.target.question}`), button("Cancel", () => this.aimAt(null), { class: "link" }));
  }

  #add(question, after, versions, runId) {
    const turn = new Turn(this, question, after && after !== this.turns.at(-1) && after.question, versions, runId);
    this.turns.push(turn);
    this.list.append(turn.node);
    this.empty.hidden = true;
    return turn;
  }

  #load(node) {
    this.watcher.unobserve(node);
    const turn = this.turns.find((one) => one.node === node);
    if (!turn.isLoaded) turn.load(false);
  }

  #followed = () => this.target ?? this.turns.findLast((turn) => turn.run || (turn.runId && !turn.isLoaded)) ?? this.turns.findLast((turn) => turn.runId);

  #isRunning = () => this.turns.some((turn) => turn.isRunning);

  #submit(event) {
    event.preventDefault();
    if (this.ask(this.box.value)) this.setDraft("");
  }

  #onKey(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) this.#submit(event);
  }
}
