// Cells for a reader, in their own locale. The server names each column's format. A very long number arrives as text.

const number = (options) => new Intl.NumberFormat(undefined, options);
const date = (options) => new Intl.DateTimeFormat(undefined, { timeZone: "UTC", ...options });
const [AMOUNT, SMALL, MONEY] = [{ maximumFractionDigits: 2 }, { maximumSignificantDigits: 4 }, { minimumFractionDigits: 2, maximumFractionDigits: 2 }].map(number);
const [SHARE, SMALL_SHARE, NEARLY_ALL] = [{ maximumFractionDigits: 1 }, { maximumSignificantDigits: 2 }, { maximumFractionDigits: 4, roundingMode: "trunc" }].map((one) => number({ style: "percent", ...one }));
const DATES = { month: date({ year: "numeric", month: "short" }), date: date({ dateStyle: "medium" }), time: date({ dateStyle: "medium", timeStyle: "medium" }) };
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)[.\d]*(Z|[+-]\d\d:?\d\d)?)?$/;
const DURATION = /^(-?)P(\d+)DT([\d.]+)S$/;

export const isNumeric = (format) => ["key", "number", "money", "share", "percent"].includes(format);

export const fullText = (cell) => (cell === null ? "NULL" : typeof cell === "object" ? JSON.stringify(cell) : String(cell));

export function cellText(cell, format) {
  if (cell === null) return "—";
  if (format in DATES) return dateText(cell, format);
  if (format === "duration" && DURATION.test(cell)) return durationText(cell);
  if (format === "key" || !isNumeric(format) || !Number.isFinite(Number(cell)) || cell === "") return fullText(cell);
  const size = Math.abs(cell);
  const share = format === "percent" ? cell / 100 : Number(cell);
  if (["share", "percent"].includes(format) && share > 0.999 && share < 1 - 1e-9) return NEARLY_ALL.format(share);
  if (format === "share") return (size > 0 && size < 0.001 ? SMALL_SHARE : SHARE).format(cell);
  if (format === "money" && (size === 0 || size >= 0.01)) return MONEY.format(cell);
  return (size < 10 ? SMALL : AMOUNT).format(cell) + (format === "percent" ? "%" : "");
}

// The clock stays as the database has it, so that no reader's time zone moves a day.
function dateText(cell, format) {
  const [, day, clock = "00:00", offset] = ISO.exec(cell) ?? [];
  const moment = new Date(`${day}T${clock}Z`);
  if (Number.isNaN(moment.getTime()) || (format !== "time" && /[1-9]/.test(clock))) return fullText(cell);
  return DATES[format].format(moment) + (format === "time" && offset ? ` ${offset}` : "");
}

function durationText(cell) {
  const [, sign, days, seconds] = DURATION.exec(cell);
  const parts = { d: Number(days), h: Math.floor(seconds / 3600), min: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const said = Object.entries(parts).filter(([, count]) => count).map(([unit, count]) => `${cellText(count, "number")} ${unit}`);
  return sign + (said.join(" ") || "0 s");
}

export function rangeText({ start, end }) {
  const last = end && new Date(Date.parse(end) - 86400000).toISOString().slice(0, 10);
  const [from, to] = [start, last].map((day) => day && dateText(day, "date"));
  if (from && to) return from === to ? from : `${from} to ${to}`;
  return from ? `from ${from}` : `up to ${to}`;
}
