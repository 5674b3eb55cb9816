// Talks to the server. It asks for the token when that is needed, and says when the server is gone.

import { byId } from "./dom.js";

const GONE = "The server cannot be reached.";
let loggingIn = null;

function logIn() {
  const dialog = byId("login");
  byId("rejected").hidden = !sessionStorage.getItem("token");
  return (loggingIn ??= new Promise((resolve) => {
    dialog.onclose = () => loggingIn && dialog.showModal();
    dialog.querySelector("form").onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem("token", byId("token").value.trim());
      event.target.reset();
      loggingIn = null;
      dialog.close();
      resolve();
    };
    dialog.showModal();
  }));
}

function gone() {
  if (byId("gone").hidden) {
    byId("gone").hidden = false;
    const retry = () =>
      fetch("api/v1/health").then(
        () => {
          byId("gone").hidden = true;
          dispatchEvent(new Event("serverback"));
        },
        () => setTimeout(retry, 2000),
      );
    setTimeout(retry, 1000);
  }
  return new Error(GONE);
}

export async function request(path, body, signal) {
  for (;;) {
    const token = sessionStorage.getItem("token");
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
    const options = { method: body ? "POST" : "GET", body: body && JSON.stringify(body), headers, signal };
    const response = await fetch(`api/v1/${path}`, options).catch((error) => {
      throw signal?.aborted ? error : gone();
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const said = await response.json().catch(() => ({}));
      const fallback = response.status === 413 ? "That is too long for this server." : `HTTP ${response.status}.`;
      throw new Error(said.detail ?? fallback);
    }
    if (token === sessionStorage.getItem("token")) await logIn();
  }
}

export const json = async (...all) => (await request(...all)).json();

export const run = (id) => json(`runs/${encodeURIComponent(id)}`);

// Gives each event to `listen`, and returns the answer.
export async function ask(body, listen, signal) {
  const response = await request("ask", { ...body, stream: true }, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; ; ) {
    const { value, done } = await reader.read().catch((error) => {
      throw signal.aborted ? error : gone();
    });
    if (done) throw gone();
    const events = (text + value).split("\n\n");
    text = events.pop();
    for (const event of events) {
      if (event.startsWith(":")) continue; // The heartbeat.
      const [, kind, data] = event.match(/^event: (\w+)\ndata: (.*)$/);
      if (kind === "answer") return JSON.parse(data);
      if (kind === "error") throw new Error(JSON.parse(data).detail);
      listen(JSON.parse(data));
    }
  }
}
