// Waiting for a priced job: what it is doing, and for how long.

import { call, hasStatus, result } from "./api.js";
import { fill, h } from "./dom.js";
import { showLive } from "./live.js";
import { Problem, sentence } from "./problem.js";
import { refreshMember } from "./session.js";
import { say, words } from "./words/index.js";

export class Waiting {
  #stage = h("span", { role: "status" });
  #clock = h("small", { "aria-hidden": "true" });
  /** The whole text is announced once it is there. */
  #live = h("p", { class: "live", "aria-hidden": "true", dir: "auto" });
  element = h("div", "waiting", this.#live, this.#stage, this.#clock);

  /** @param {(isWaiting: boolean) => void} onChange @param {boolean} streams @param {AbortSignal} signal */
  constructor(onChange, streams, signal) {
    this.streams = streams;
    this.onChange = onChange;
    this.signal = signal;
  }

  /**
   * Asks for a job, or takes one up, and gives its last status. Its text stays until `onCompleted` has shown the result.
   * @param {"PUT" | "GET"} method @param {string} path @param {string} label @param {() => Promise<void>} onCompleted @param {object} [body]
   */
  async follow(method, path, label, onCompleted, body) {
    const [started, { signal }] = [Date.now(), this];
    const timer = setInterval(() => fill(this.#clock, say(words.seconds, Math.round((Date.now() - started) / 1000))), 1000);
    const showPlace = (/** @type {Status} */ { queue_position }) => this.#show(queue_position ? say(words.queued, queue_position) : label);
    const ended = new AbortController();
    this.#show(words.sending);
    fill(this.#live);
    if (this.streams) showLive(path, this.#live, AbortSignal.any([signal, ended.signal]));
    try {
      const first = await call(`${method} ${path}`, { body: body && { ...body, stream: this.streams }, signal });
      const status = await result(path, first, showPlace, signal);
      if (status.state === "completed") await onCompleted();
      return status;
    } catch (error) {
      // The notice of the balance says how to get more, so this only says what became of the text.
      if (hasStatus(error, 402) && (await refreshMember(signal)).tokens === 0) throw new Problem(402, words.notSent);
      throw error;
    } finally {
      ended.abort();
      clearInterval(timer);
      fill(this.#live);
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
