// Talks to a server. It says when the server is gone, with the events `gone` and `back`.

const GONE = "The server cannot be reached.";

export class Client extends EventTarget {
  // `token` gives the bearer token, if there is one. `signIn` gets a 401's body, and returns once it is worth trying again.
  constructor(base, token, signIn) {
    super();
    Object.assign(this, { base, token, signIn, me: {}, isGone: false });
  }

  async request(path, { method, body, file, signal } = {}) {
    for (;;) {
      const token = await this.token();
      const headers = {
        "Content-Type": file ? "application/octet-stream" : "application/json",
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(this.me.csrf_token && { "X-CSRF-Token": this.me.csrf_token }),
      };
      const options = { method: method ?? (body || file ? "POST" : "GET"), body: file ?? (body && JSON.stringify(body)), headers, signal };
      const response = await fetch(new URL(`api/v1/${path}`, this.base), options).catch((error) => {
        throw signal?.aborted ? error : this.#gone();
      });
      if (response.ok) return response;
      const said = await response.json().catch(() => null);
      if (!said && response.status >= 502 && response.status <= 504) throw this.#gone(); // A proxy speaks for it.
      if (response.status !== 401 || !this.signIn) {
        const message = response.status === 413 ? "That is too large for this server." : (said?.detail ?? `HTTP ${response.status}.`);
        throw Object.assign(new Error(message), { status: response.status });
      }
      if (token === (await this.token())) await this.signIn(said ?? {});
    }
  }

  async json(path, options) {
    const response = await this.request(path, options);
    return response.status === 204 ? null : response.json();
  }

  get(path, parameters = {}) {
    const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null && value !== "")));
    return this.json(query ? `${path}?${query}` : path);
  }

  post = (path, body = {}, signal) => this.json(path, { body, signal });
  patch = (path, body) => this.json(path, { method: "PATCH", body });
  delete = (path) => this.json(path, { method: "DELETE" });
  run = (id, prompts = false) => this.get(`runs/${encodeURIComponent(id)}`, { prompts });

  // Gives each event of a detached run to `listen`, and returns at the run's end.
  async follow(id, listen, signal) {
    const response = await this.request(`runs/${id}/events`, { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ""; ; ) {
      const { value, done } = await reader.read().catch((error) => {
        throw signal.aborted ? error : this.#gone();
      });
      if (done) throw this.#gone();
      const events = (text + value).split("\n\n");
      text = events.pop();
      for (const event of events) {
        if (event.startsWith(":")) continue; // The heartbeat.
        const [, kind, data] = event.match(/^event: (\w+)\ndata: (.*)$/);
        if (kind === "end") return;
        if (kind === "error") throw new Error(JSON.parse(data).detail);
        listen(JSON.parse(data));
      }
    }
  }

  // Does `work` again each time that the server has been away, so that a restart loses nothing.
  async patiently(work, signal) {
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (error.message !== GONE || signal?.aborted) throw error;
        if (this.isGone) await new Promise((resolve) => this.addEventListener("back", resolve, { once: true }));
      }
    }
  }

  #gone() {
    if (!this.isGone) {
      this.isGone = true;
      this.dispatchEvent(new Event("gone"));
      const retry = async () => {
        const response = await fetch(new URL("api/v1/health", this.base)).catch(() => null);
        if (!response?.ok) return setTimeout(retry, 1500);
        this.isGone = false;
        this.dispatchEvent(new Event("back"));
      };
      setTimeout(retry, 700);
    }
    return new Error(GONE);
  }
}
