// Reading a question aloud, in one of the browser's own voices.

import { Problem } from "../problem.js";
import { words } from "./words.js";

/** Ends when the voice does, or `signal` aborts. @param {HTMLElement} question @param {Language} language @param {AbortSignal} signal */
export async function readAloud(question, language, signal) {
  const all = window.speechSynthesis?.getVoices();
  const voices = all?.filter(({ lang }) => lang.startsWith(language));
  // An empty list may only be late, so then the browser is left to choose.
  if (!all || (all.length > 0 && voices.length === 0)) throw new Problem(0, words.noVoice);
  // The other voices send the text to their maker.
  const local = voices.filter(({ localService }) => localService);
  const voice = local.find((voice) => voice.default) ?? local.find(({ lang }) => lang === navigator.language) ?? local[0] ?? voices[0];
  const prose = [...question.children].filter((block) => block.tagName !== "PRE");
  const text = prose.map((block) => /** @type {HTMLElement} */ (block).innerText).join("\n");
  // A sentence at a time, since some voices stop in the middle of a long text.
  for (const sentence of text.split(/(?<=[.?!])\s+|\n+/).filter(Boolean)) {
    if (signal.aborted) return;
    await speak(Object.assign(new SpeechSynthesisUtterance(sentence), { lang: voice?.lang ?? language, voice: voice ?? null }), signal);
  }
}

/** @param {SpeechSynthesisUtterance} utterance @param {AbortSignal} signal @returns {Promise<unknown>} */
function speak(utterance, signal) {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => resolve(speechSynthesis.cancel()));
    utterance.onend = resolve;
    utterance.onerror = ({ error }) => (["canceled", "interrupted"].includes(error) ? resolve(null) : reject(new Problem(0, words.noVoice)));
    speechSynthesis.speak(utterance);
  });
}
