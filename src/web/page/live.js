// A job's text, shown as it is written.

import { fill } from "./dom.js";

/**
 * Fills `element` until `signal` aborts. The text is only a preview, so a stream that fails is no error.
 * @param {string} path The job's. @param {HTMLElement} element @param {AbortSignal} signal
 */
export function showLive(path, element, signal) {
  const [, interview, kind, n] = /^(.*)\/(\w+)\/(\d+)$/.exec(path) ?? [];
  /** @type {EventSource | undefined} */
  let events;

  function connect() {
    events?.close();
    // A browser has six connections for all its tabs, so one that nobody is looking at holds none.
    if (document.hidden || signal.aborted) return;
    events = new EventSource(`${interview}/events`);
    let isFirst = true;
    events.addEventListener("open", () => (isFirst = true));
    events.addEventListener(kind === "answers" ? "feedback" : "reply", (event) => {
      /** @type {{n: number, text: string, restart?: boolean}} */
      const more = JSON.parse(event.data);
      if (more.n !== Number(n)) return;
      if (isFirst || more.restart) fill(element);
      element.append(more.text);
      if (isFirst) element.parentElement?.scrollIntoView({ block: "nearest" });
      isFirst = false;
    });
  }

  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}
