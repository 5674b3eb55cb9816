// <text2sql-ask db="dw"></text2sql-ask>: a conversation inside another application's page.
//
// Its token is the attribute `token`, or what the function in the property `getToken` gives, which can renew it.

import { Client } from "./api.js";
import { el, fill } from "./dom.js";
import { Thread } from "./thread.js";

class Ask extends HTMLElement {
  static observedAttributes = ["conversation"];
  #leaving = null;
  #kept = { conversation: null, draft: "" }; // It outlasts a move within the host's page, for the same user and database.

  async connectedCallback() {
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    const api = new Client(new URL("..", import.meta.url), () => (this.getToken ? this.getToken() : this.getAttribute("token")), null);
    const settings = () => ({ db: this.getAttribute("db"), plan: this.getAttribute("plan") });
    const { signal } = (this.#leaving = new AbortController());
    const began = (run) => {
      if (!run) return;
      if (!signal.aborted) this.#kept.conversation = run.conversation;
      this.dispatchEvent(new CustomEvent("asked", { detail: run }));
    };
    const thread = new Thread(api, signal, settings, began);
    const styles = ["base.css", "answer.css"].map((name) => el("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
    api.isEmbedded = true;
    fill(root, styles, thread.node);
    try {
      await new Promise(setTimeout); // The host may set `getToken` just after it has made the element.
      api.me = await api.patiently(() => api.get("me"));
      if (signal.aborted) return;
      const whose = JSON.stringify([api.me.user, this.getAttribute("db"), this.getAttribute("conversation")]);
      if (this.#kept.whose !== whose) this.#kept = { whose, conversation: this.getAttribute("conversation"), draft: "" };
      const kept = this.#kept;
      thread.box.value ||= kept.draft;
      thread.box.addEventListener("input", () => (kept.draft = thread.box.value));
      if (thread.turns.length) return;
      if (kept.conversation) thread.open((await api.get(`conversations/${encodeURIComponent(kept.conversation)}`)).turns);
      else thread.suggest(this.getAttribute("db"));
    } catch (error) {
      thread.fail("The asking cannot start", error);
    }
  }

  disconnectedCallback() {
    this.#leaving?.abort();
  }

  attributeChangedCallback(_name, _old, conversation) {
    if (conversation === this.#kept.conversation || !this.#leaving || !this.isConnected) return;
    this.#leaving.abort();
    this.connectedCallback();
  }
}

customElements.define("text2sql-ask", Ask);
