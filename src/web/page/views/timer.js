// The time for an answer. It only shows: nothing is sent or erased when it runs out.

import { announce, fill, h } from "../dom.js";
import * as drafts from "../drafts.js";
import { say, words } from "../words/index.js";

/**
 * It starts when the member turns from the last grade to `form`, and runs on through a reload.
 * @param {number} seconds @param {HTMLElement} form @param {string} draft The answer's. @param {AbortSignal} signal
 */
export function timer(seconds, form, draft, signal) {
  const [element, name] = [h("span", { class: "tag", role: "timer" }), `${draft}started`];
  let started = Number(drafts.read(name));

  function draw() {
    const left = seconds - (started ? Math.floor((Date.now() - started) / 1000) : 0);
    const clock = `${Math.floor(Math.abs(left) / 60)}:${String(Math.abs(left) % 60).padStart(2, "0")}`;
    if (left <= 0 && element.isConnected && !element.classList.contains("bad")) announce(words.timeIsUp);
    element.classList.toggle("bad", left <= 0);
    fill(element, say(left > 0 ? words.timeLeft : words.timeOver, clock));
  }

  const ticking = setInterval(() => {
    if (signal.aborted) clearInterval(ticking);
    else if (!form.classList.contains("pending")) draw();
  }, 250);
  form.addEventListener("focusin", () => {
    if (!started && !form.classList.contains("writing")) drafts.keep(name, String((started = Date.now())));
  });
  draw();
  return element;
}
