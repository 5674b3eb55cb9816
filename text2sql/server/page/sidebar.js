// The schema browser and the history.

import * as api from "./api.js";
import { button, count, el, fill, tabs } from "./dom.js";

const PAGE = 50;

export function sidebar(node, insertName) {
  const search = el("input", { type: "search", placeholder: "Search tables and columns", "aria-label": "Search the schema" });
  const tables = el("div", { class: "tables" });
  const runs = el("div", { class: "runs" });
  const latest = new Map();
  let [db, timer] = ["", 0];

  // A reply that a later request has overtaken is dropped.
  async function load(into, path, view) {
    const mark = {};
    latest.set(into, mark);
    const content = await api.json(`${path}&db=${encodeURIComponent(db)}`).then(view, (error) => soft(error.message));
    if (latest.get(into) === mark) fill(into, content);
  }

  function columnView({ name, type, comment, is_key, references }) {
    const kind = references ? `→ ${references}` : is_key ? "key" : type.toLowerCase();
    const insert = button(name, () => insertName(name), { class: "link", title: "Add to the question" });
    return el("li", {}, insert, el("span", { class: "soft" }, kind), comment && el("small", { class: "soft" }, comment));
  }

  const reloadTables = () =>
    load(tables, `schema?search=${encodeURIComponent(search.value)}`, (schema) => [
      schema.tables.map(({ name, comment, is_view, columns }) =>
        el(
          "details",
          { open: Boolean(search.value) && schema.total <= 5 },
          el("summary", {}, name, is_view && el("span", { class: "soft" }, " view")),
          comment && soft(comment),
          el("ul", {}, columns.map(columnView)),
        ),
      ),
      !schema.total && soft("No table matches."),
      schema.total > schema.tables.length && soft(`${count(schema.total, "table")} in all. Search to find the others.`),
    ]);

  function runView({ run_id, question, created, status }) {
    const when = new Date(created).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const about = el("small", { class: "soft" }, status === "answered" ? when : `${when} · ${status}`);
    return el("a", { href: `#run=${run_id}` }, el("span", {}, question), about);
  }

  const reloadHistory = (offset = 0) =>
    load(runs, `runs?limit=${PAGE}&offset=${offset}`, (page) => [
      offset > 0 && button("Newer", () => reloadHistory(offset - PAGE)),
      page.runs.map(runView),
      !page.total && soft("Your questions will be listed here."),
      page.total > offset + PAGE && button("Older", () => reloadHistory(offset + PAGE)),
    ]);

  search.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(reloadTables, 150);
  };
  fill(node, tabs({ Tables: () => el("div", {}, search, tables), History: () => runs }));
  return {
    reloadHistory,
    open(name) {
      [db, search.value] = [name, ""];
      reloadTables();
      reloadHistory();
    },
  };
}

const soft = (text) => el("p", { class: "soft" }, text);
