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

export async function saveAs(name, response) {
  const link = el("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

export const count = (number, thing) => `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

export const seconds = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(1)} s`);

export const notice = (kind, title, ...rest) =>
  el("div", { class: `notice ${kind}`, role: kind === "bad" ? "alert" : null }, el("strong", {}, title), ...rest);

export const soft = (...text) => el("p", { class: "soft" }, ...text);

export const problem = (title, error, ...rest) => notice("bad", title, el("p", {}, error.message), ...rest);

export const field = (label, control) => el("label", { class: "field" }, el("span", {}, label), control);

export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

// `options` are pairs of a value and its text.
export function select(options, value, attributes = {}) {
  const node = el("select", attributes, options.map(([own, text]) => el("option", { value: own }, text)));
  if (options.some(([own]) => String(own) === String(value))) node.value = value;
  return node;
}

export function textArea(value, attributes) {
  return Object.assign(el("textarea", attributes), { value });
}

// A line that reports on actions. `trying` wraps an action, and shows what it returns or throws.
export function statusLine() {
  const node = el("p", { class: "said", role: "status" });
  const trying = (action) => async (event) => {
    event?.preventDefault();
    const source = event?.currentTarget ?? node;
    if (source.ariaBusy === "true") return;
    source.ariaBusy = "true";
    node.className = "said";
    fill(node, "Working…");
    try {
      const said = await action();
      fill(node, typeof said === "string" && said);
    } catch (error) {
      node.className = "said bad";
      fill(node, error.message);
    }
    source.ariaBusy = "false";
    if (node.textContent) node.scrollIntoView({ block: "nearest" });
  };
  return { node, trying };
}

// Fills `node` with what `view` makes of `loading`. A reply that a later one has overtaken is dropped.
export async function show(node, loading, view, title = "This cannot be shown") {
  const mark = (node.latest = {});
  const content = await loading.then(view).catch((error) => problem(title, error));
  if (node.latest === mark) fill(node, content);
}

let tabCount = 0;

// `panels` maps each title to a function that makes its content when it is first shown.
export function tabs(panels, first = Object.keys(panels)[0]) {
  const titles = Object.keys(panels);
  const made = {};
  const panel = el("div", { role: "tabpanel", id: `panel-${++tabCount}` });
  const buttons = titles.map((title) => button(title, () => open(title), { role: "tab", "aria-controls": panel.id }));
  function open(title) {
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
  open(first);
  return el("div", { class: "tabs" }, el("div", { role: "tablist", onkeydown }, buttons), panel);
}
