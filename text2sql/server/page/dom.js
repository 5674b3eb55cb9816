// Builds elements. Text only ever becomes a text node, so nothing from a user, a model or a database is markup.

export const byId = (id) => document.getElementById(id);

export function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child));
  return node;
}

export const button = (text, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, text);

export const count = (number, thing) => `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export const seconds = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);

export const notice = (kind, title, ...rest) =>
  el("div", { class: `notice ${kind}`, role: kind === "bad" ? "alert" : null }, el("strong", {}, title), ...rest);

let tabCount = 0;

// `panels` maps each title to a function that makes its content when it is first shown.
export function tabs(panels, first = Object.keys(panels)[0]) {
  const titles = Object.keys(panels);
  const made = {};
  const panel = el("div", { role: "tabpanel", id: `panel-${++tabCount}` });
  const buttons = titles.map((title) => button(title, () => show(title), { role: "tab", "aria-controls": panel.id }));
  function show(title) {
    buttons.forEach((one, at) => {
      one.setAttribute("aria-selected", titles[at] === title);
      one.tabIndex = titles[at] === title ? 0 : -1;
    });
    panel.setAttribute("aria-label", title);
    fill(panel, (made[title] ??= panels[title]()));
  }
  function onkeydown(event) {
    const step = { ArrowRight: 1, ArrowLeft: titles.length - 1 }[event.key];
    const next = step && buttons[(buttons.indexOf(event.target) + step) % titles.length];
    next?.focus();
    next?.click();
  }
  show(first);
  return el("div", { class: "tabs" }, el("div", { role: "tablist", onkeydown }, buttons), panel);
}
