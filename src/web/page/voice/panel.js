// The controls under the answer's box. They show a state, and decide nothing.

import { button, ignoreAbort } from "../controls.js";
import { fill, h, svg } from "../dom.js";
import { Problem } from "../problem.js";
import { clock } from "./delivery.js";
import { words } from "./words.js";

const ICONS = {
  microphone: "M12 3a3 3 0 0 0-3 3v5a3 3 0 0 0 6 0V6a3 3 0 0 0-3-3zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  stop: "M7 7h10v10H7z",
};

export class Panel {
  #meter = h("meter", { "aria-label": words.level });
  #clock = h("small", { role: "timer" });
  #live = h("div", { class: "level", hidden: true }, this.#meter, this.#clock);
  #status = h("small", { role: "status" });
  #alert = h("div", { class: "notice bad", role: "alert" });

  /** @param {Record<"speak" | "read" | "handsFree", () => void>} on @param {boolean} takesSpeech */
  constructor(on, takesSpeech) {
    this.speak = button("", on.speak, "speak");
    this.read = button("", on.read, "quiet");
    this.handsFree = button(words.handsFree, on.handsFree, "quiet");
    this.handsFree.title = words.handsFreeNote;
    const controls = h("div", "row", takesSpeech && this.speak, this.#live, h("div", "row modes", this.read, this.handsFree));
    this.element = h("div", "voice", controls, this.#status, this.#alert);
  }

  /** @param {{isRecording: boolean, isReading: boolean, isHandsFree: boolean, status: string}} state */
  show({ isRecording, isReading, isHandsFree, status }) {
    const [icon, label] = isRecording ? [ICONS.stop, words.stop] : [ICONS.microphone, words.speak];
    if (this.speak.textContent !== label) fill(this.speak, svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })), label);
    this.speak.classList.toggle("bad", isRecording);
    this.#live.hidden ||= !isRecording;
    this.handsFree.ariaPressed = String(isHandsFree);
    write(this.read, isReading ? words.stopReading : words.read);
    write(this.#status, status);
  }

  /** @param {{level: number, seconds: number}} sound */
  showLevel({ level, seconds }) {
    this.#live.hidden = false;
    // It falls slowly, or it would flicker.
    this.#meter.value = Math.max(level, this.#meter.value - 0.03);
    write(this.#clock, clock(seconds));
  }

  /** @param {unknown} error @param {Child[]} remedies */
  showProblem(error, ...remedies) {
    if (!(error instanceof Problem)) return ignoreAbort(error);
    fill(this.#alert, h("p", {}, ...error.explain()), ...remedies);
  }

  clearProblem() {
    fill(this.#alert);
  }
}

/** A screen reader would repeat a text that is written again. @param {HTMLElement} element @param {string} text */
function write(element, text) {
  if (element.textContent !== text) fill(element, text);
}
