// Draws the server's Vega-Lite charts. Expressions are interpreted, since the page's policy forbids `eval`.

import { button, el, fill } from "./dom.js";

let loading = null;

function vega() {
  return (loading ??= new Promise((onload, reject) => {
    const onerror = () => {
      loading = null;
      reject(new Error("its script did not load"));
    };
    document.head.append(el("script", { src: "page/vega.js", onload, onerror }));
  }));
}

function themed(spec, width) {
  const style = getComputedStyle(document.body);
  const [soft, line] = ["--soft", "--line"].map((name) => style.getPropertyValue(name));
  const text = { labelColor: soft, titleColor: soft };
  const { config } = spec;
  return {
    ...spec,
    width,
    autosize: { type: "fit-x", contains: "padding" },
    background: "transparent",
    config: {
      ...config,
      font: style.fontFamily,
      text: { color: soft },
      title: { ...config.title, color: soft },
      legend: { ...config.legend, ...text, columns: Math.floor(width / 150) },
      axis: { ...config.axis, ...text, gridColor: line, domainColor: line, tickColor: line, labelLimit: width / 3.5 },
    },
  };
}

export function chartView(charts) {
  const canvas = el("div", { class: "canvas" }, el("p", { class: "soft" }, "Drawing…"));
  const kinds = [...Object.keys(charts), "none"];
  const buttons = kinds.map((name) => button(name === "none" ? "No chart" : name, () => choose(name)));
  let [kind, width, drawn, queue] = [kinds[0], 0, null, Promise.resolve()];

  function draw() {
    queue = queue.then(async () => {
      drawn?.finalize();
      if (!canvas.isConnected) return removeEventListener("themechange", draw);
      if (kind === "none") return fill(canvas);
      try {
        await vega();
        const options = { ast: true, actions: false, defaultStyle: false, renderer: "svg", tooltip: { disableDefaultStyle: true } };
        drawn = await vegaEmbed(canvas, themed(charts[kind], width), options);
      } catch (error) {
        fill(canvas, el("p", { class: "soft" }, `The chart cannot be drawn: ${error.message}.`));
      }
    });
  }
  function choose(name) {
    kind = name;
    buttons.forEach((one, at) => (one.ariaPressed = kinds[at] === name));
    if (width) draw();
  }
  const node = el("div", { class: "chart" }, el("div", { class: "kinds", role: "group", "aria-label": "Chart" }, buttons), canvas);
  new ResizeObserver(() => {
    if (node.clientWidth === width) return;
    width = node.clientWidth;
    draw();
  }).observe(node);
  addEventListener("themechange", draw);
  choose(kind);
  return node;
}
