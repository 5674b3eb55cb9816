// The screen of a conversation, with its pickers and its address.

import { el, field, fill, select } from "./dom.js";
import { Thread } from "./thread.js";

// `place` has `c`, a conversation; or `run`, an answer; or for a new one any of `db` and `upload`.
export function askingScreen(api, place, { signal, databases, changed, reopen }) {
  const db = select(databases.map((name) => [name, name]), place.get("db") ?? localStorage.getItem("db"), { id: "db" });
  const plan = select([], null, { id: "plan", onchange: () => localStorage.setItem(`plan of ${db.value}`, plan.value) });
  const files = el("fieldset", { class: "row", hidden: true });
  const uploads = () => [...files.querySelectorAll(":checked")].map((box) => box.value);
  const tools = el("div", { class: "row tools" }, field("Database", db), field("Plan", plan), files);
  const thread = new Thread(api, signal, () => ({ db: db.value, plan: plan.value || null, ...(files.firstChild && { uploads: uploads() }) }), began, tools);
  const patiently = (work) => api.patiently(work, signal);
  const draft = () => `draft of ${conversation ?? ""}`;
  let conversation = place.get("c");

  function began(run) {
    // An admin who follows up on someone else's answer begins a conversation of their own.
    if (run && !signal.aborted && (!conversation || (api.me.user && run.conversation !== conversation))) {
      conversation = run.conversation;
      history.pushState(null, "", `#c=${conversation}`);
    }
    changed();
  }

  async function loadPickers(chosenPlan, chosenUploads) {
    const [{ plans }, { uploads }] = await patiently(() => Promise.all([api.get("plans", { db: db.value }), api.get("uploads")]));
    const wanted = [chosenPlan, localStorage.getItem(`plan of ${db.value}`)].find((name) => plans.some((one) => one.name === name));
    fill(plan, plans.map((one) => el("option", { selected: wanted ? one.name === wanted : one.default, title: one.description }, one.name)));
    const box = ({ id, name }) => el("label", {}, el("input", { type: "checkbox", value: id, checked: chosenUploads.includes(id) }), name);
    fill(files, el("legend", {}, "With my files"), uploads.map(box)).hidden = !uploads.length;
  }

  async function open() {
    let runId = place.get("run");
    if (runId) {
      const run = await patiently(() => api.run(runId));
      if (signal.aborted) return;
      [runId, conversation] = [run.run_id, run.conversation];
      history.replaceState(null, "", `#run=${runId}`); // A shared link has run again, as the reader's own.
    }
    const saved = await patiently(() => api.get(`conversations/${encodeURIComponent(conversation)}`));
    if (signal.aborted) return;
    [db.value, document.title] = [saved.db, `${saved.title} · text2sql`];
    thread.node.prepend(el("h2", { class: "unseen" }, saved.title));
    const target = sessionStorage.getItem(`target of ${draft()}`);
    thread.open(saved.turns, runId);
    thread.box.value ||= sessionStorage.getItem(draft()) ?? "";
    thread.aimAt(thread.turns.find((turn) => turn.versions.some((one) => one.run_id === target)) ?? null);
    changed();
    loadPickers(saved.plan, saved.uploads).catch(() => {}); // Saved answers open even while their database is away.
  }

  // Another tab may have asked in this conversation, renamed it or deleted it.
  async function catchUp() {
    if (!conversation || !thread.turns.length) return;
    const saved = await api.get(`conversations/${encodeURIComponent(conversation)}`).catch((error) => ({ error }));
    if (signal.aborted) return;
    if (saved.error?.status === 404) return reopen();
    if (saved.error) return;
    document.title = `${saved.title} · text2sql`;
    if (thread.lacks(saved.turns)) reopen();
  }

  db.onchange = () => {
    localStorage.setItem("db", db.value);
    location.hash = new URLSearchParams({ db: db.value });
  };
  if (!place.has("run")) thread.box.value = sessionStorage.getItem(draft()) ?? ""; // A run's conversation is not known yet.
  thread.box.addEventListener("input", () => {
    sessionStorage.setItem(draft(), thread.box.value);
    sessionStorage.setItem(`target of ${draft()}`, thread.target?.runId ?? "");
  });
  addEventListener("focus", catchUp, { signal });
  addEventListener("historychange", catchUp, { signal });
  if (conversation || place.has("run")) {
    open().catch((error) => {
      thread.fail("This link leads to no answer", error);
      conversation = null; // A question begins a new one.
    });
  } else {
    thread.suggest(db.value);
    loadPickers(null, place.getAll("upload")).catch(() => {}); // The suggestions say what is wrong.
  }
  queueMicrotask(() => thread.box.focus({ preventScroll: true }));
  return thread.node;
}
