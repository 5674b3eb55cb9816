// Sharing an answer or a board, and the screen of what others have shared.

import { formDialog } from "./dialog.js";
import { el, field, show, soft, when } from "./dom.js";

export async function copyLink(link) {
  const isCopied = await navigator.clipboard?.writeText(link).then(() => true, () => false);
  return isCopied ? "The link is copied." : link;
}

export function shareDialog(near, heading, link, readers, save) {
  const everyone = el("input", { type: "checkbox", checked: readers.includes("*") });
  const names = el("input", { value: readers.filter((name) => name !== "*").join(", "), placeholder: "bo, role:sales" });
  const content = [
    soft("They see the question and the query. The rows are worked out again under their own rights."),
    field("People and roles, with commas between", names),
    soft("Name people as they sign in, which may be by their mail address."),
    el("label", {}, everyone, "Everyone who can sign in"),
    field("Its link", el("input", { value: link, readonly: true })),
  ];
  return formDialog(near, heading, content, "Save", () => save([...names.value.split(","), ...(everyone.checked ? ["*"] : [])]));
}

export function sharedScreen(api) {
  const list = el("div");
  const entry = (href, title, about) => el("li", {}, el("a", { href }, title), el("small", { class: "soft" }, about));
  show(list, api.patiently(() => Promise.all([api.get("runs", { whose: "shared", limit: 200 }), api.get("boards")])), ([{ runs }, { boards }]) => {
    const readers = (names) => names.map((name) => (name === "*" ? "everyone" : name)).join(", ");
    const about = (owner, names) => (owner === api.me.user ? `You shared it with ${readers(names)}` : `From ${owner || "an admin"}`);
    const shared = boards.filter((board) => !board.is_own || board.shared_with.length > 0);
    return [
      el("h3", {}, "Answers"),
      runs.length ? el("ul", { class: "entries" }, runs.map((run) => entry(`#run=${run.run_id}`, run.question, `${about(run.user, run.shared_with)} · ${when(run.created)}`))) : soft("None is shared with you."),
      el("h3", {}, "Boards"),
      shared.length ? el("ul", { class: "entries" }, shared.map((board) => entry(`#board=${board.id}`, board.title, about(board.owner, board.shared_with)))) : soft("None is shared with you."),
    ];
  });
  return el("div", { class: "screen" }, el("h2", {}, "Shared"), soft("Whatever you open here runs again under your own rights."), list);
}
