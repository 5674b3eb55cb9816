// The dialog in which a board gets its schedule.

import { formDialog } from "./dialog.js";
import { el, field, fill, select, soft } from "./dom.js";

const DAYS = [["* * *", "Every day"], ["* * 1-5", "Every weekday"], ["* * 1", "Every Monday"], ["1 * *", "On the first of the month"]];
const COMPARISONS = [[">", "is above"], [">=", "is at least"], ["<", "is below"], ["<=", "is at most"], ["=", "is"], ["!=", "is not"]];

// `columns` has those of each tile, by its id.
export function scheduleDialog(near, board, columns, save) {
  const known = board.schedule ?? { cron: "0 7 * * 1-5", timezone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const [, minute, hour, rest] = /^(\d+) (\d+) (.*)$/.exec(known.cron) ?? [];
  const isUsual = DAYS.some(([value]) => value === rest);
  const to = select([...board.deliveries.map((name) => [name, name]), ["", "Nowhere"]], known.to);
  const days = select([...DAYS, ["", "By a cron expression"]], isUsual ? rest : "");
  const time = el("input", { type: "time", required: true, value: isUsual ? `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` : "07:00" });
  const [cron, zone] = [known.cron, known.timezone].map((value) => el("input", { value }));
  const tile = select([["", "Always"], ...board.tiles.map((one) => [one.id, `Only if, in “${one.title}”,`])], known.when?.tile);
  const [column, comparison] = [el("select"), select(COMPARISONS, known.when?.comparison)];
  const value = el("input", { type: "number", step: "any", value: known.when?.value ?? 0 });
  const [timeField, cronField] = [field("At", time), field("Cron expression", cron)];
  const condition = el("div", { class: "row" }, field("What", column), field("Comparison", comparison), field("Value", value));

  function update() {
    [timeField.hidden, cronField.hidden, condition.hidden] = [!days.value, Boolean(days.value), !tile.value];
    const option = (name) => el("option", { value: name, selected: name === known.when?.column }, `any ${name}`);
    const saved = tile.value === known.when?.tile && known.when.column ? [known.when.column] : [];
    const names = new Set([...(columns.get(tile.value) ?? []), ...saved]);
    fill(column, el("option", { value: "" }, "the number of rows"), [...names].map(option));
  }
  days.onchange = tile.onchange = update;
  update();

  function submit() {
    const [hours, minutes] = time.value.split(":").map(Number);
    const when = tile.value ? { tile: tile.value, column: column.value || null, comparison: comparison.value, value: Number(value.value) } : null;
    return save(to.value ? { to: to.value, cron: days.value ? `${minutes} ${hours} ${days.value}` : cron.value, timezone: zone.value, when } : null);
  }
  const advice = board.deliveries.length ? "It is sent with the rows that you may see. Its link opens only for those with whom you share the board." : "No address is set up for you. An admin adds one under service.deliveries in agent.yml.";
  const content = [soft(advice), field("Send to", to), el("div", { class: "row" }, field("Days", days), timeField, cronField), field("Time zone", zone), field("Condition", tile), condition];
  return formDialog(near, "Send this board on a schedule", content, "Save", submit);
}
