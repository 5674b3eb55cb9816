// A sortable table. A number with more digits than a double holds arrives as text, and keeps them all.

import { button, el, fill } from "./dom.js";

const NUMBER = /^(-?)(\d+)(?:\.(\d+))?$/;
const MAX_CELL = 200;
const collator = new Intl.Collator(undefined, { numeric: true });

export function cellText(cell) {
  if (cell === null) return "NULL";
  if (typeof cell === "number") return String(Math.abs(cell) < 1e10 ? Number(cell.toPrecision(13)) : cell);
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

const isNumber = (cell) => typeof cell === "number" || (typeof cell === "string" && NUMBER.test(cell));

function compareNumbers(a, b) {
  const [first, second] = [a, b].map((cell) => NUMBER.exec(String(cell)));
  if (Number(a) !== Number(b) || !first || !second) return Number(a) - Number(b);
  const [x, y] = [first, second].map(([, sign, whole, part = ""]) => BigInt(sign + whole + part.padEnd(80, "0").slice(0, 80)));
  return (x > y) - (x < y);
}

function cellView(cell, numeric) {
  const text = cellText(cell);
  const node = el("td", { class: [numeric && "number", cell === null && "soft"].filter(Boolean).join(" ") || null }, text);
  const more = () => button(`… show all ${text.length.toLocaleString("en")} characters`, () => fill(node, text), { class: "link" });
  return text.length > MAX_CELL ? fill(node, text.slice(0, MAX_CELL), more()) : node;
}

export function tableView(columns, rows) {
  const numeric = columns.map((_, at) => rows.every((row) => row[at] === null || isNumber(row[at])));
  const lines = rows.map((row) => ({ row, node: el("tr", {}, row.map((cell, at) => cellView(cell, numeric[at]))) }));
  const body = el("tbody", {}, lines.map((line) => line.node));
  const heads = columns.map((name, at) => el("th", { scope: "col", class: numeric[at] && "number" }, button(name, () => sort(at))));

  function sort(at) {
    const order = { ascending: "descending", descending: null }[heads[at].ariaSort];
    heads.forEach((head, other) => (head.ariaSort = other !== at ? null : order === undefined ? "ascending" : order));
    const sign = { ascending: 1, descending: -1 }[heads[at].ariaSort];
    const compare = numeric[at] ? compareNumbers : (a, b) => collator.compare(cellText(a), cellText(b));
    const sorted = lines.toSorted(({ row: { [at]: a } }, { row: { [at]: b } }) =>
      !sign ? 0 : a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b),
    );
    fill(body, sorted.map((line) => line.node));
  }
  const table = el("table", {}, el("thead", {}, el("tr", {}, heads)), body);
  return el("div", { class: "table", tabindex: 0, role: "region", "aria-label": "Result" }, table);
}
