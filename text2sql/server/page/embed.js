// <text2sql-ask db="dw"></text2sql-ask>: a conversation inside another application's page.
//
// Its token is the attribute `token`, or what the function in the property `getToken` gives, which can renew it.

import { Client } from "./api.js";
import { el, fill } from "./dom.js";
import { Thread } from "./thread.js";

class Ask extends HTMLElement {
  static observedAttributes = ["conversation"];
  #leaving = null;
  #conversation = null; // With the draft, it outlasts a move within the host's page.
  #draft = "";

  async connectedCallback() {
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    const api = new Client(new URL("..", import.meta.url), () => (this.getToken ? this.getToken() : this.getAttribute("token")), null);
    const settings = () => ({ db: this.getAttribute("db"), plan: this.getAttribute("plan") });
    const began = (run) => {
      if (!run) return;
      this.#conversation = run.conversation;
      this.dispatchEvent(new CustomEvent("asked", { detail: run }));
    };
    const thread = new Thread(api, (this.#leaving = new AbortController()).signal, settings, began);
    const styles = ["base.css", "answer.css"].map((name) => el("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
    api.isEmbedded = true;
    thread.box.value = this.#draft;
    thread.box.addEventListener("input", () => (this.#draft = thread.box.value));
    fill(root, styles, thread.node);
    try {
      await new Promise(setTimeout); // The host may set `getToken` just after it has made the element.
      api.me = await api.patiently(() => api.get("me"));
      if (this.#conversation) thread.open((await api.get(`conversations/${encodeURIComponent(this.#conversation)}`)).turns);
      else thread.suggest(this.getAttribute("db"));
    } catch (error) {
      thread.fail("The asking cannot start", error);
    }
  }

  disconnectedCallback() {
    this.#leaving?.abort();
  }

  attributeChangedCallback(_name, _old, conversation) {
    if (conversation === this.#conversation) return;
    this.#conversation = conversation;
    if (!this.#leaving || !this.isConnected) return;
    this.#leaving.abort();
    this.connectedCallback();
  }
}

customElements.define("text2sql-ask", Ask);
