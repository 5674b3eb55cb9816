// One question of a conversation: its run as it goes on, its answer, and its other versions.

import { answerView } from "./answer.js";
import { button, el, fill, notice, problem, soft } from "./dom.js";
import { progressView } from "./progress.js";

const VERSIONS = { "": "First answer", edited: "Edited", option: "Your choice", reading: "Another reading", rerun: "Run again", detail: "First answer" };

export class Turn {
  // `thread` has `api`, `signal`, `ask`, `begin`, `aimAt`, `box`, `setDraft` and `changed`.
  constructor(thread, question, after, versions = [], runId = null) {
    Object.assign(this, { thread, api: thread.api, question, versions, runId, run: null, isRunning: false, isLoaded: false, isResumed: false });
    this.body = el("div", { class: "waiting" }, soft("Loading…"));
    this.heading = el("h3", { tabindex: -1 }, question || "A query");
    this.node = el("article", { class: "turn" }, after && el("p", { class: "soft after" }, `After: ${after}`), this.heading, this.body);
  }

  // `begin` posts the request of a detached run, and can be called again if that fails.
  async start(begin) {
    this.isLoaded = true;
    this.#setRunning(true);
    this.#show(progressView().node);
    try {
      const run = await begin();
      [this.runId, this.versions] = [run.run_id, [{ run_id: run.run_id, how: "" }]];
      if (!this.question) fill(this.heading, (this.question = run.question));
      if (this.thread.box.value === this.question) this.thread.setDraft("");
      this.thread.changed(run);
      await this.#follow();
    } catch (error) {
      if (!this.runId && !this.thread.box.value) this.thread.setDraft(this.question); // So that no reload loses it.
      this.#fail(error, () => (this.runId ? this.resume() : this.start(begin)));
    }
  }

  async load(mayResume = true) {
    this.isLoaded = true;
    const id = this.runId;
    try {
      const run = await this.api.patiently(() => this.api.run(id), this.thread.signal);
      if (id !== this.runId || this.thread.signal.aborted) return;
      if (run.columns) return this.#showAnswer(run);
      if (run.status === "running") return await this.#follow();
      if (!run.stopped && mayResume) return await this.resume(); // A restart cut it short.
      this.#setRunning(false);
      this.#show(notice("", run.stopped ? "Stopped" : "This run was cut short", button("Ask again", () => this.resume())));
    } catch (error) {
      this.#fail(error, () => this.load());
    }
  }

  async resume() {
    this.isResumed = true;
    this.#setRunning(true);
    this.#show(progressView().node);
    try {
      await this.api.post(`runs/${this.runId}/resume?detach=true`);
      await this.#follow();
    } catch (error) {
      this.#fail(error, () => this.resume());
    }
  }

  stop() {
    if (this.isRunning && this.runId) this.api.post(`runs/${this.runId}/stop`).catch(() => {}); // Its events say how it ends.
  }

  async #follow() {
    const { signal } = this.thread;
    let tries = 0;
    this.#setRunning(true);
    await this.api.patiently(() => {
      const progress = progressView();
      tries += 1;
      this.#show(progress.node, el("div", { class: "row" }, button("Stop", () => this.stop())));
      return this.api.follow(this.runId, progress.listen, signal);
    }, signal);
    await this.load(tries > 1 || !this.isResumed); // Its server may have gone while another stayed. A run that keeps dying is left.
    this.thread.changed();
  }

  #showAnswer(run) {
    const { thread } = this;
    if (!this.versions.some((one) => one.run_id === run.run_id)) this.versions.push({ run_id: run.run_id, how: run.how });
    [this.run, this.runId] = [run, run.run_id];
    const doing = {
      resume: () => this.resume(),
      replace: (answering) => this.#replace(answering),
      ask: (text) => thread.ask(text, this),
      followUp: () => thread.aimAt(this),
      openRow: (row, column) => thread.begin("", this, () => this.api.post(`runs/${run.run_id}/rows_behind`, { row, column })),
    };
    const wasRunning = this.isRunning;
    this.#show(this.versions.length > 1 && this.#versionsView(), answerView(this.api, run, doing));
    this.#setRunning(false);
    if (wasRunning) this.node.scrollIntoView({ block: "start" });
  }

  async #replace(answering) {
    const answer = await answering;
    if (answer.error) throw new Error(answer.error);
    this.#showAnswer(await this.api.run(answer.run_id));
    this.heading.focus();
  }

  #versionsView() {
    const choose = async (id) => {
      this.runId = id;
      await Promise.all([this.load(), this.api.post(`runs/${id}/select`).catch(() => {})]); // Only a reload would miss it.
      this.heading.focus();
    };
    const one = ({ run_id, how }, at) => button(`${at + 1}. ${at ? VERSIONS[how || "rerun"] : VERSIONS[""]}`, () => choose(run_id), { "aria-pressed": String(run_id === this.runId) });
    return el("div", { class: "versions", role: "group", "aria-label": "Versions of this answer" }, this.versions.map(one));
  }

  #fail(error, again) {
    if (this.thread.signal.aborted) return;
    this.#setRunning(false);
    this.#show(problem("No answer", error, button("Ask again", again)));
  }

  #show(...content) {
    fill(this.body, ...content).className = "";
  }

  #setRunning(isRunning) {
    this.isRunning = isRunning;
    this.thread.update();
  }
}
