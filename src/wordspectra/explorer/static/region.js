// A part of the page that shows one answer: waiting for it, the answer, or why there is none.

import { turns } from "./api.js";
import { html } from "./dom.js";

export class Region {
  #nextTurn = turns();
  #key = null;
  #loading = null;
  isReady = false;

  constructor(node, retry) {
    Object.assign(this, { node, retry });
  }

  // Shows the nodes that `load(signal)` gives, unless those of `key` are here or on their way.
  show(key, waiting, load) {
    if (key !== this.#key) {
      this.#key = key;
      this.#loading = this.#replace(this.#nextTurn(), waiting, load);
    }
    return this.#loading;
  }

  async #replace(signal, waiting, load) {
    // What is here answers another address, so it takes no more clicks or zooms.
    this.isReady = false;
    this.node.querySelector(":scope > .waiting")?.remove();
    for (const child of this.node.children) child.inert = true;
    this.node.append(html("p", { class: "waiting", role: "status" }, waiting));
    this.node.ariaBusy = true;
    try {
      const nodes = await load(signal);
      if (signal.aborted) return;
      this.node.replaceChildren(...nodes);
      this.isReady = true;
    } catch (error) {
      if (signal.aborted) return;
      const again = html("button", { onclick: this.retry }, "Try again");
      const message = html("p", { class: "notice", role: "alert" }, error.message);
      this.node.replaceChildren(html("div", { class: "failure" }, message, again));
      this.#key = null;
    }
    this.node.ariaBusy = false;
  }
}
