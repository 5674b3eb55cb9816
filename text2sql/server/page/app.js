// The frame of the page, and which screen its address names.

import { Client } from "./api.js";
import { askingScreen } from "./asking.js";
import { boardScreen, boardsScreen } from "./boards.js";
import { dataScreen, upload } from "./data.js";
import { byId, el, fill, notice, problem } from "./dom.js";
import { historyView } from "./history.js";
import { reviewScreen } from "./review.js";
import { sharedScreen } from "./sharing.js";
import { signIn, signOut, token } from "./signing_in.js";
import { usageScreen } from "./usage.js";

// By the first word of the address after its #. Any other address is a conversation's.
const SCREENS = { data: dataScreen, boards: boardsScreen, board: boardScreen, review: reviewScreen, usage: usageScreen, shared: sharedScreen };

const api = new Client(new URL(".", location), token, signIn);
let [databases, conversations, leaving] = [[], null, null];

function showSide(isOpen) {
  document.body.classList.toggle("browsing", isOpen);
  byId("menu").ariaExpanded = isOpen;
}

// Leaving a screen only stops listening. A question that is under way goes on.
function route() {
  const place = new URLSearchParams(location.hash.slice(1));
  const [first] = place.keys();
  const screen = Object.hasOwn(SCREENS, first) ? SCREENS[first] : askingScreen;
  leaving?.abort();
  leaving = new AbortController();
  document.title = "text2sql";
  showSide(false);
  for (const dialog of document.querySelectorAll("dialog:not(#login)")) dialog.close();
  for (const link of byId("screens").querySelectorAll("a")) {
    link.ariaCurrent = link.hash.slice(1) === (first === "board" ? "boards" : first) ? "page" : null;
  }
  fill(byId("main"), screen(api, place, { signal: leaving.signal, databases, changed: conversations.reload, reopen: route }));
  if (screen !== askingScreen) byId("main").focus({ preventScroll: true });
  conversations.reload();
}

function takeDroppedFiles() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  document.ondragover = (event) => {
    if (hasFiles(event)) event.preventDefault();
  };
  document.ondrop = async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    const [file] = event.dataTransfer.files;
    fill(byId("dropped"), notice("", `Reading ${file.name}…`));
    const failure = await upload(api, file).catch((error) => problem(`${file.name} was not taken`, error, el("button", { onclick: () => fill(byId("dropped")) }, "Close")));
    fill(byId("dropped"), failure);
  };
}

async function start() {
  api.me = await api.patiently(() => api.get("me"));
  ({ databases } = await api.patiently(() => api.get("databases")));
  const { user, reviews } = api.me;
  const screens = [["", "New conversation"], ["data", "Data"], ["boards", "Boards"], user && ["shared", "Shared"], reviews.length > 0 && ["review", "Review"], user && ["usage", "Usage"]];
  const again = ({ currentTarget }) => (currentTarget.hash === location.hash || !(currentTarget.hash || location.hash)) && route();
  fill(byId("screens"), el("ul", {}, screens.filter(Boolean).map(([name, title]) => el("li", {}, el("a", { href: `#${name}`, onclick: again }, title)))));
  fill(byId("who"), user);
  byId("leave").hidden = !user && !token();
  conversations = historyView(api, databases.length > 1);
  fill(byId("conversations"), conversations.node);
  onhashchange = route;
  onfocus = conversations.reload; // Another tab may have asked.
  takeDroppedFiles();
  route();
}

function setTheme() {
  const theme = localStorage.getItem("theme") ?? (prefersDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  dispatchEvent(new Event("themechange"));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = setTheme;
setTheme();
byId("theme").onclick = () => {
  localStorage.setItem("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  setTheme();
};
byId("menu").onclick = () => showSide(!document.body.classList.contains("browsing"));
byId("skip").onclick = () => byId("main").focus();
byId("leave").onclick = () => signOut(api);
onkeydown = (event) => {
  if (event.key === "Escape" && document.body.classList.contains("browsing")) showSide(false);
};
for (const kind of ["gone", "back"]) api.addEventListener(kind, () => (byId("gone").hidden = kind === "back"));
start().catch((error) => {
  byId("leave").hidden = !token();
  fill(byId("main"), el("div", { class: "screen" }, problem("The page cannot start", error)));
});
