// Waiting for a priced job: what it is doing, and for how long.

import { call, hasStatus, result } from "./api.js";
import { fill, h } from "./dom.js";
import { Problem, sentence } from "./problem.js";
import { refreshMember } from "./session.js";
import { say, words } from "./words/index.js";

export class Waiting {
  #stage = h("span", { role: "status" });
  #clock = h("small", { "aria-hidden": "true" });
  element = h("div", "waiting", this.#stage, this.#clock);

  /** @param {(isWaiting: boolean) => void} onChange @param {AbortSignal} signal */
  constructor(onChange, signal) {
    this.onChange = onChange;
    this.signal = signal;
  }

  /**
   * Asks for a job, or takes one up, and gives its last status.
   * @param {"PUT" | "GET"} method @param {string} path @param {string} label @param {object} [body]
   */
  async follow(method, path, label, body) {
    const [started, { signal }] = [Date.now(), this];
    const timer = setInterval(() => fill(this.#clock, say(words.seconds, Math.round((Date.now() - started) / 1000))), 1000);
    const showPlace = (/** @type {Status} */ { queue_position }) => this.#show(queue_position ? say(words.queued, queue_position) : label);
    this.#show(words.sending);
    try {
      return await result(path, await call(`${method} ${path}`, { body, signal }), showPlace, signal);
    } catch (error) {
      // The notice of the balance says how to get more, so this only says what became of the text.
      if (hasStatus(error, 402) && (await refreshMember(signal)).tokens === 0) throw new Problem(402, words.notSent);
      throw error;
    } finally {
      clearInterval(timer);
      fill(this.#clock);
      this.#show("");
    }
  }

  /** @param {string} label What is being waited for, or "" for nothing. */
  #show(label) {
    if (this.#stage.textContent !== label) fill(this.#stage, label);
    this.element.classList.toggle("busy", label !== "");
    this.onChange(label !== "");
  }
}

/** @param {string} lead @param {Status | Turn} failed */
export function failure(lead, { error, error_reason }) {
  return [h("strong", {}, lead), h("p", {}, ...(sentence(error_reason) ?? [error]))];
}
