// The list of conversations: search, rename and delete.

import { askForTitle, confirmDeletion } from "./dialog.js";
import { button, el, fill, soft } from "./dom.js";

const PAGE = 50;
const DAY = 86400000;

function groupOf(time) {
  const days = (new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / DAY;
  if (days < 1.5) return days < 0.5 ? "Today" : "Yesterday";
  return days < 7 ? "The last week" : new Date(time).toLocaleString("en", { month: "long", year: "numeric" });
}

export function historyView(api, hasSeveralDatabases) {
  const search = el("input", { type: "search", placeholder: "Search conversations", "aria-label": "Search conversations", maxlength: 200 });
  const list = el("div", { class: "history" });
  let [shown, latest, timer] = [[], null, 0];
  const current = () => new URLSearchParams(location.hash.slice(1)).get("c");
  const controls = () => [...list.querySelectorAll("a, button")];
  const keyOf = (control) => `${control.closest("li")?.firstChild.hash} ${control.matches("a") ? "Open" : control.title}`;
  const changed = () => dispatchEvent(new Event("historychange"));

  // With `isOlder` the next page is added below. A reply that a later request has overtaken is dropped.
  async function load(isOlder = false) {
    const [mark, offset] = [(latest = {}), isOlder ? shown.length : 0];
    const limit = isOlder ? PAGE : Math.min(Math.max(shown.length, PAGE), 500);
    const page = await api.patiently(() => api.get("conversations", { search: search.value, limit, offset })).catch((error) => ({ error }));
    if (mark !== latest) return;
    if (page.error) return fill(list, soft(page.error.message));
    shown = [...shown.slice(0, offset), ...page.conversations];
    const groups = [...Map.groupBy(shown, (one) => groupOf(one.updated))];
    const [focused, key] = [controls().indexOf(document.activeElement), keyOf(document.activeElement)];
    fill(
      list,
      groups.map(([name, members]) => [el("h2", {}, name), el("ul", {}, members.map(entryView))]),
      !shown.length && soft(search.value ? "No conversation matches." : "Your conversations will be listed here."),
      page.total > shown.length && button("Older", () => load(true)),
    );
    if (isOlder) list.querySelectorAll("a")[offset]?.focus();
    else if (focused >= 0) (controls().find((one) => keyOf(one) === key) ?? controls()[focused] ?? search).focus();
  }

  function entryView({ id, title, db }) {
    const path = `conversations/${id}`;
    const rename = () => askForTitle(list, "Rename the conversation", title, (text) => api.patch(path, { title: text })).then(() => load()).then(changed);
    async function remove() {
      if (!(await confirmDeletion(list, "Delete this conversation?", `“${title}” and all of its answers will be gone.`, () => api.delete(path)))) return;
      if (current() === id) location.hash = "";
      load();
    }
    return el(
      "li",
      {},
      el("a", { href: `#c=${id}`, title, "aria-current": current() === id && "page", onclick: changed }, el("span", {}, title), hasSeveralDatabases && el("small", { class: "soft" }, db)),
      button("✎", rename, { class: "quiet", "aria-label": `Rename ${title}`, title: "Rename" }),
      button("✕", remove, { class: "quiet", "aria-label": `Delete ${title}`, title: "Delete" }),
    );
  }

  search.oninput = () => {
    clearTimeout(timer);
    shown = [];
    timer = setTimeout(load, 150);
  };
  return { node: el("div", {}, search, list), reload: () => load() };
}
