// The screen of the data: its tables with their profiles, and the user's own files.

import { confirmDeletion } from "./dialog.js";
import { button, count, el, field, fill, notice, select, show, soft, statusLine } from "./dom.js";
import { tableView } from "./table.js";

const SHOWN_VALUES = 8;

const link = (parts) => `#data&${new URLSearchParams(parts)}`;
const sizeText = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

export async function upload(api, file) {
  const { max_upload } = await api.get("uploads");
  if (file.size > max_upload) throw new Error(max_upload ? `${file.name} has ${sizeText(file.size)}, and the limit is ${sizeText(max_upload)}.` : "This server takes no files.");
  const { id } = await api.json(`uploads?name=${encodeURIComponent(file.name)}`, { file });
  location.hash = link({ upload: id });
}

function holdings({ profile: { null_share, low, high, values = [] }, facts }) {
  const some = values.length > 0 && `for example ${values.slice(0, SHOWN_VALUES).join(", ")}`;
  const parts = facts.length ? facts.map((fact) => fact.replace("% NULL", "% empty")) : [some || (low != null && `${low} to ${high}`), null_share > 0 && `${Math.ceil(null_share * 100)}% empty`];
  return parts.filter(Boolean).join("; ") || (low != null ? `${low} to ${high}` : "");
}

function detailView(table) {
  const kind = ({ type, is_key, references }) => [type.toLowerCase(), is_key && "key", references && `refers to ${references}`].filter(Boolean).join(", ");
  const shown = table.columns.some((one) => one.comment) ? [0, 1, 2, 3] : [0, 2, 3];
  const [columns, ...rows] = [["Column", "Means", "Holds", "Kind"], ...table.columns.map((one) => [one.name, one.comment, holdings(one), kind(one)])].map((row) => shown.map((at) => row[at]));
  const counted = table.size != null && count(table.size, "row");
  const size = counted && `${counted}${table.is_limited ? " that you may see" : ""}`;
  return el(
    "section",
    { class: "card" },
    el("h3", {}, table.name),
    table.comment && el("p", {}, table.comment),
    soft([table.is_view && "A view", size, table.read_from && `from ${table.read_from}`, ...table.facts.filter((fact) => fact !== counted)].filter(Boolean).join(" · ")),
    tableView({ columns, rows }, { unit: "column" }),
    table.rows.length > 0 && [el("h4", {}, "Its first rows"), tableView({ ...table, columns: table.names })],
  );
}

function uploadView(api, file, db) {
  async function remove({ currentTarget }) {
    if (await confirmDeletion(currentTarget, "Delete this file?", "Answers that read it keep their rows, but cannot run again.", () => api.delete(`uploads/${file.id}`))) location.hash = "data";
  }
  const ask = el("a", { class: "button primary", href: `#${new URLSearchParams({ db, upload: file.id })}` }, `Ask across it and ${db}`);
  return [
    el("div", { class: "row title" }, el("h3", {}, `How ${file.name} was read`), ask, button("Delete the file", remove)),
    file.warnings.map((text) => notice("warn", "Check this", el("p", {}, text))),
    file.tables.map(detailView),
  ];
}

export function dataScreen(api, place, { databases, signal }) {
  const db = select(databases.map((name) => [name, name]), place.get("db") ?? localStorage.getItem("db"), { onchange: () => (location.hash = link({ db: db.value })) });
  const search = el("input", { type: "search", placeholder: "Tables and columns", "aria-label": "Search the schema", value: sessionStorage.getItem("schema search") });
  const [tables, files, detail] = [el("div", { class: "tables" }), el("div"), el("div", { class: "details" })];
  const { node: status, trying } = statusLine();
  const picker = el("input", { type: "file", onchange: trying(() => picker.files[0] && upload(api, picker.files[0])) });
  const get = (...request) => api.patiently(() => api.get(...request), signal);
  const entry = (parts, title, about, isOpen) => el("li", {}, el("a", { href: link(parts), "aria-current": isOpen && "true" }, title), about && el("small", { class: "soft" }, about));
  let timer = 0;

  const list = () =>
    show(tables, get("schema", { db: db.value, search: search.value }), (schema) => [
      el("ul", { class: "entries" }, schema.tables.map(({ name, comment, columns }) => entry({ db: db.value, table: name }, name, comment || count(columns.length, "column"), name === place.get("table")))),
      !schema.total && soft("No table matches."),
      schema.total > schema.tables.length && soft(`${count(schema.total, "table")} in all. Search to find the others.`),
    ]);
  search.oninput = () => {
    sessionStorage.setItem("schema search", search.value);
    clearTimeout(timer);
    timer = setTimeout(list, 150);
  };
  list();
  show(files, get("uploads"), ({ uploads, max_upload }) => max_upload > 0 && [
    el("h3", {}, "Your files"),
    el("ul", { class: "entries" }, uploads.map(({ id, name, size }) => entry({ upload: id }, name, sizeText(size), id === place.get("upload")))),
    field(`Drop a workbook or a CSV of up to ${sizeText(max_upload)} on the page, or choose one. Only you can see it.`, picker),
    status,
  ]);
  fill(detail, soft(place.has("table") || place.has("upload") ? "Reading…" : "Choose a table to see what it holds."));
  if (place.has("table")) show(detail, get(`tables/${encodeURIComponent(place.get("table"))}`, { db: db.value }), detailView);
  if (place.has("upload")) show(detail, get(`uploads/${encodeURIComponent(place.get("upload"))}`), (file) => uploadView(api, file, db.value));
  const side = el("div", { class: "choices" }, field("Database", db), search, tables, files);
  return el("div", { class: "screen wide" }, el("h2", {}, "Data"), el("div", { class: `split${place.has("table") || place.has("upload") ? " chosen" : ""}` }, side, detail));
}
