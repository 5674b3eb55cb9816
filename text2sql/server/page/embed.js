// <text2sql-ask db="dw"></text2sql-ask>: a conversation inside another application's page.
//
// Its token is the attribute `token`, or what the function in the property `getToken` gives, which can renew it.

import { Client } from "./api.js";
import { el, fill } from "./dom.js";
import { Thread } from "./thread.js";

class Ask extends HTMLElement {
  #leaving = null;

  async connectedCallback() {
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    const api = new Client(new URL("..", import.meta.url), () => (this.getToken ? this.getToken() : this.getAttribute("token")), null);
    const settings = () => ({ db: this.getAttribute("db"), plan: this.getAttribute("plan") });
    const began = (run) => run && this.dispatchEvent(new CustomEvent("asked", { detail: run }));
    const thread = new Thread(api, (this.#leaving = new AbortController()).signal, settings, began);
    const styles = ["base.css", "answer.css"].map((name) => el("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
    api.isEmbedded = true;
    fill(root, styles, thread.node);
    try {
      await new Promise(setTimeout); // The host may set `getToken` just after it has made the element.
      api.me = await api.patiently(() => api.get("me"));
      const conversation = this.getAttribute("conversation");
      if (conversation) thread.open((await api.get(`conversations/${encodeURIComponent(conversation)}`)).turns);
      else thread.suggest(this.getAttribute("db"));
    } catch (error) {
      thread.fail("The asking cannot start", error);
    }
  }

  disconnectedCallback() {
    this.#leaving?.abort();
  }
}

customElements.define("text2sql-ask", Ask);
