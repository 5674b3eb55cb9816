// A run as a graph, from top to bottom. Parallel branches stand side by side, and spliced steps are dashed.

import { button, count, el, fill, seconds } from "./dom.js";

const [WIDTH, HEIGHT, LANE, ROW] = [148, 46, 160, 66];

function layOut(trace) {
  const places = new Map();
  for (const step of trace) {
    const parents = step.after.map((id) => places.get(id)).filter(Boolean);
    places.set(step.id, { step, parents, row: 1 + Math.max(-1, ...parents.map((parent) => parent.row)) });
  }
  // A branch takes the first lane that is free for as long as it runs.
  const lanes = [];
  const branched = [...places.values()].filter((place) => place.step.branch);
  for (const members of Map.groupBy(branched, (place) => place.step.branch).values()) {
    let lane = lanes.findIndex((busyUntil) => busyUntil < members[0].row);
    if (lane < 0) lane = lanes.length;
    lanes[lane] = Math.max(...members.map((place) => place.row));
    for (const place of members) place.lane = lane;
  }
  const middle = Math.max(lanes.length - 1, 0) / 2;
  for (const place of places.values()) [place.x, place.y] = [(place.lane ?? middle) * LANE, place.row * ROW];
  return [...places.values()];
}

function edges(places) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const picture = make("svg");
  picture.ariaHidden = "true";
  for (const { x, y, parents } of places) {
    for (const parent of parents) {
      const [from, to, bend] = [parent.x + WIDTH / 2, x + WIDTH / 2, y - (ROW - HEIGHT)];
      const path = picture.appendChild(make("path"));
      path.setAttribute("d", `M${from} ${parent.y + HEIGHT}V${bend}C${from} ${y} ${to} ${bend} ${to} ${y}`);
    }
  }
  return picture;
}

function stepView(step) {
  const part = (title, text) => text && [el("h5", {}, title), el("pre", { tabindex: 0 }, text)];
  const folded = (title, text) => el("details", {}, el("summary", {}, title), el("pre", { tabindex: 0 }, text));
  const [tokensIn, tokensOut] = ["input_tokens", "output_tokens"].map((key) => step.calls.reduce((sum, call) => sum + call[key], 0));
  const facts = [
    seconds(step.seconds),
    step.calls.length ? `${count(tokensIn, "token")} in, ${tokensOut.toLocaleString("en")} out` : "no model call",
    step.branch && `branch ${step.branch}`,
    step.spliced && `added in round ${step.round}`,
  ];
  return [
    el("h4", {}, step.node),
    el("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
    part("Input", step.input),
    part("Output", [step.sql, step.summary, step.error].filter(Boolean).join("\n") || "It passed its input on."),
    part("The query failed", step.query_error),
    part("Tables", step.tables.join(", ")),
    step.tools.map(({ name, arguments: given, output }) => part(`Tool: ${name}`, `${given}\n\n${output}`)),
    step.calls.map((call) => [
      folded(`Prompt to ${call.model}`, call.prompt.map(({ role, content }) => `[${role}]\n${content}`).join("\n\n")),
      part("Reply", call.reply || call.error),
    ]),
  ];
}

export function graphView(run) {
  const places = layOut(run.trace);
  const detail = el("div", { class: "detail", "aria-live": "polite" }, el("p", { class: "soft" }, "Choose a step to see what it was given and what it did."));
  const nodes = places.map(({ step, x, y }) => {
    const hasFailed = step.error || step.query_error;
    const under = [hasFailed && "failed", step.spliced && `round ${step.round}`, step.branch.split("/").pop(), seconds(step.seconds)];
    const node = button([el("b", {}, step.node), el("small", {}, under.filter(Boolean).join(" · "))], () => {
      nodes.forEach((other) => (other.ariaPressed = other === node));
      fill(detail, stepView(step)).scrollIntoView({ block: "nearest" });
    });
    node.className = `node${step.spliced ? " spliced" : ""}${hasFailed ? " failed" : ""}`;
    Object.assign(node.style, { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
    return node;
  });
  const plane = el("div", { class: "plane" }, edges(places), nodes);
  plane.style.width = `${Math.max(...places.map((place) => place.x)) + WIDTH}px`;
  plane.style.height = `${Math.max(...places.map((place) => place.y)) + HEIGHT}px`;
  return el("div", { class: "graph" }, el("div", { class: "drawing" }, plane), detail);
}
