// Changes an answer's chart, by hand or in words.

import { chartView } from "./chart.js";
import { el, field, fill, select, statusLine } from "./dom.js";

const KINDS = [["bar", "Bars"], ["line", "Line"], ["pie", "Pie"], ["scatter", "Scatter"], ["figure", "Figure"], ["none", "No chart"]];

export function changeableChart(api, run, openRow) {
  const [drawing, controls] = [el("div"), el("div", { class: "controls" })];
  const { node: status, trying } = statusLine();
  const columns = [["", "None"], ...run.columns.map((name, at) => [at, name])];
  const kind = select(KINDS, "", { onchange: trying(() => change({ kind: kind.value })) });
  const [x, series] = [0, 1].map(() => select(columns, "", { onchange: trying(byHand) }));
  const numbers = run.chart.numbers.map((at) => el("input", { type: "checkbox", value: at, onchange: trying(byHand) }));
  const words = el("input", { placeholder: "As a line of sales by month", maxlength: 1000, required: true });

  function byHand() {
    const position = (control) => (control.value === "" ? null : Number(control.value));
    const y = numbers.filter((box) => box.checked).map(position);
    return change({ choice: { kind: kind.value, x: position(x), y, series: position(series) } });
  }

  async function change(body) {
    draw(await api.post(`runs/${run.run_id}/chart`, body));
  }

  function draw(chart) {
    const { choice } = (run.chart = chart);
    [kind.value, x.value, series.value] = [choice.kind, choice.x ?? "", choice.series ?? ""];
    for (const box of numbers) box.checked = choice.y.includes(Number(box.value));
    fill(drawing, chartView(run, chart, openRow));
  }

  draw(run.chart);
  fill(
    controls,
    el("div", { class: "row" }, field("Kind", kind), field("Along", x), field("Split by", series)),
    el("fieldset", { class: "row" }, el("legend", {}, "Numbers"), numbers.map((box) => el("label", {}, box, run.columns[box.value]))),
    el("form", { class: "row", onsubmit: trying(() => change({ words: words.value })) }, field("Or in words", words), el("button", {}, "Apply")),
    status,
  );
  return [drawing, run.rows.length > 1 && el("details", { class: "change" }, el("summary", {}, "Change the chart"), controls)];
}
