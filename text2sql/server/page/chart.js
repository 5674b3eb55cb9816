// Draws the server's Vega-Lite charts. Expressions are interpreted, since the page's policy forbids `eval`.

import { el, fill, soft } from "./dom.js";
import { cellText } from "./format.js";

let [loading, failures] = [null, 0];

// As a module, so that its thousands of names stay out of a host's page. The three that it sets are put back.
function vega() {
  const hosts = Object.fromEntries(["vega", "vegaLite", "vegaEmbed"].map((name) => [name, window[name]]));
  loading ??= import(`./vega.js${failures ? `?again=${failures}` : ""}`).then(
    () => {
      const { vegaEmbed } = window;
      Object.assign(window, hosts);
      return vegaEmbed;
    },
    () => {
      [loading, failures] = [null, failures + 1]; // A browser does not fetch a module again that has failed.
      throw new Error("its script did not load");
    },
  );
  return loading;
}

function themed(spec, node) {
  const [style, width] = [getComputedStyle(node), node.clientWidth];
  const [soft, line] = ["--soft", "--line"].map((name) => style.getPropertyValue(name));
  const text = { labelColor: soft, titleColor: soft };
  const { config } = spec;
  const size = spec.vconcat ? { vconcat: spec.vconcat.map((panel) => ({ ...panel, width: width * 0.62 })) } : { width, autosize: { type: "fit-x", contains: "padding" } };
  return {
    ...spec,
    ...size,
    background: "transparent",
    padding: { top: 5, right: 16, bottom: 5, left: 5 }, // The last label of an axis may reach past it.
    config: {
      ...config,
      font: style.fontFamily,
      text: { color: soft },
      title: { ...config.title, color: soft },
      legend: { ...config.legend, ...text, columns: Math.floor(width / 150) },
      axis: { ...config.axis, ...text, gridColor: line, domainColor: line, tickColor: line, labelLimit: Math.max(width / 3.5, Math.min(width / 2, 170)) },
    },
  };
}

// `openRow` gets the positions of the row and the column behind a mark that is clicked.
export function drawingView(spec, openRow) {
  const canvas = el("div", { class: `canvas${openRow ? " clickable" : ""}` }, soft("Drawing…"));
  const node = el("div", { class: "drawn", role: "img", "aria-label": "A chart of the table below" }, canvas);
  let [width, drawn, queue] = [0, null, Promise.resolve()];

  function draw() {
    queue = queue.then(async () => {
      drawn?.finalize();
      if (!node.isConnected) return removeEventListener("themechange", draw);
      try {
        const vegaEmbed = await vega();
        const tooltip = { disableDefaultStyle: !(node.getRootNode() instanceof ShadowRoot) }; // A host's page has none of our styles.
        drawn = await vegaEmbed(canvas, themed(spec, node), { ast: true, actions: false, defaultStyle: false, renderer: "svg", tooltip });
        drawn.view.addEventListener("click", (_, item) => item?.datum?.row !== undefined && openRow?.(item.datum.row, item.datum.column));
      } catch (error) {
        fill(canvas, soft(`The chart cannot be drawn: ${error.message}.`));
      }
    });
  }
  new ResizeObserver(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    draw();
  }).observe(node);
  addEventListener("themechange", draw);
  return node;
}

// One row's numbers are text, which fits any screen.
export function chartView({ columns, rows, formats }, { choice, spec }, openRow) {
  if (choice.kind !== "figure") return spec && drawingView(spec, openRow);
  const figure = (at) => el("div", {}, el("dt", {}, columns[at].replaceAll("_", " ")), el("dd", { title: String(rows[0][at]) }, cellText(rows[0][at], formats[at])));
  return el("dl", { class: "figures" }, choice.y.map(figure));
}
