// A form in a dialog. It stays open, with the reason, while `submit` throws.

import { button, el, field, statusLine } from "./dom.js";

let dialogs = 0;

// Gives what `submit` returns, or null if it was cancelled.
export function formDialog(near, title, content, label, submit) {
  const [{ node: status, trying }, id] = [statusLine(), `dialog-${++dialogs}`];
  const root = near.getRootNode();
  return new Promise((resolve) => {
    const onsubmit = trying(async () => {
      resolve(await submit());
      dialog.close();
    });
    const buttons = el("div", { class: "row end" }, button("Cancel", () => dialog.close()), el("button", { class: "primary" }, label));
    const dialog = el("dialog", { "aria-labelledby": id }, el("form", { onsubmit }, el("h2", { id }, title), content, status, buttons));
    dialog.onclose = () => {
      dialog.remove();
      resolve(null);
    };
    (root.body ?? root).append(dialog);
    dialog.showModal();
  });
}

export function askForTitle(near, heading, title, submit) {
  const input = el("input", { value: title, required: true, maxlength: 200 });
  return formDialog(near, heading, field("Title", input), "Save", () => submit(input.value));
}

export const confirmDeletion = (near, heading, text, remove) =>
  formDialog(near, heading, el("p", {}, text), "Delete", () => remove().then(() => true));
