// Answering aloud: speaking to the open question, hearing it, and doing both hands-free. The page uses only this file.

import { button } from "../controls.js";
import { h, part } from "../dom.js";
import { Problem } from "../problem.js";
import { member } from "../session.js";
import { asksForCode } from "../views/parts.js";
import { say } from "../words/index.js";
import { delivery } from "./delivery.js";
import { Dictation, wakeServer } from "./dictation.js";
import { Panel } from "./panel.js";
import { LONG_PAUSE_SECONDS } from "./pauses.js";
import { readAloud } from "./reader.js";
import { MOST_MINUTES, record } from "./recording.js";
import { words } from "./words.js";

/** Hands-free, this much silence ends an answer. People stop for less to think. */
const SEND_AFTER_SECONDS = 4;
/** Hands-free, how often a noise may be taken for an answer. */
const MOST_TRIES = 3;
/** Why a recording was stopped, if not with its own button. */
const [FELL_SILENT, CALLED_OFF] = ["fell silent", "called off"];

/** It lasts from one question to the next, until the member leaves the screen. */
let isHandsFree = false;
addEventListener("hashchange", () => (isHandsFree = false));
addEventListener("member-changed", () => (isHandsFree &&= member !== null));

/**
 * The controls for the open question. `finish` must be awaited before the answer is read from its `box`.
 * @param {Interview} interview @param {Turn} turn @param {HTMLTextAreaElement} box @param {AbortSignal} signal Aborts when the question goes.
 */
export function voice(interview, turn, box, signal) {
  const [dictation, takesSpeech] = [Dictation.of(interview, turn), !asksForCode(interview, turn)];
  const panel = new Panel({ speak: toggleRecording, read: () => (reading ? reading.abort() : read()), handsFree: toggleHandsFree }, takesSpeech);
  /** @type {AbortController | undefined} */
  let reading;
  /** @type {{stop: AbortController, stage: string, end: Promise<unknown>} | undefined} */
  let recording;
  let uploads = 0;

  function show() {
    const status = recording?.stage ?? (uploads > 0 ? words.transcribing : delivery(dictation, interview.language));
    panel.show({ isRecording: Boolean(recording), isReading: Boolean(reading), isHandsFree, status });
  }

  async function resume() {
    if ((await transcribe()) && isHandsFree && !box.readOnly) converse();
  }

  function toggleRecording() {
    if (!recording) return listen();
    isHandsFree = false;
    recording.stop.abort();
  }

  function toggleHandsFree() {
    isHandsFree = !isHandsFree;
    if (!isHandsFree) hush();
    else if (!recording && !box.readOnly) converse();
    show();
  }

  async function converse() {
    if (!(await read()) || !takesSpeech || !isHandsFree || recording || box.readOnly) return;
    // The time for an answer starts with the focus. The last grade stays in view.
    if (document.activeElement?.tagName === "SECTION") panel.speak.focus({ preventScroll: true });
    await listen();
  }

  /** @returns Whether it was left to end by itself. */
  async function read() {
    reading?.abort();
    const mine = (reading = new AbortController());
    const stop = AbortSignal.any([signal, mine.signal]);
    panel.clearProblem();
    show();
    await readAloud(part(`question-${turn.n}`), interview.language, stop).catch((error) => panel.showProblem(error));
    if (reading === mine) reading = undefined;
    show();
    return !stop.aborted;
  }

  async function listen(tries = MOST_TRIES) {
    const [stop, before] = [new AbortController(), dictation.text];
    if (reading || !isHandsFree) panel.clearProblem();
    reading?.abort();
    const until = AbortSignal.any([signal, stop.signal]);
    const taking = wakeServer(until).then(() => record(dictation, { onPiece: transcribe, onBlock }, until));
    const end = taking.catch((error) => panel.showProblem(error)).finally(() => (recording = undefined));
    recording = { stop, stage: words.opening, end };
    show();
    const ending = await end;
    const isAllText = await transcribe();
    if (signal.aborted || stop.signal.reason === CALLED_OFF) return show();
    const [hasWords, isOver] = [dictation.text !== before, stop.signal.reason === FELL_SILENT && isHandsFree];
    if (isAllText && isOver && !recording && !box.readOnly) {
      if (hasWords) return box.form?.requestSubmit();
      if (tries > 1) return listen(tries - 1);
    }
    const trouble = { stopped: !hasWords && words.noWords, lost: words.lost, full: say(words.full, MOST_MINUTES), none: "" }[ending ?? "none"];
    if (trouble && isAllText) panel.showProblem(new Problem(0, trouble));
    if (trouble || !ending) isHandsFree = false;
    show();
  }

  /** @param {import("./pauses.js").Pauses} sound */
  function onBlock(sound) {
    if (!recording) return;
    const waiting = sound.silence >= LONG_PAUSE_SECONDS ? words.aboutToSend : say(words.listeningHandsFree, SEND_AFTER_SECONDS);
    recording.stage = isHandsFree ? waiting : words.listening;
    if (isHandsFree && sound.silence >= SEND_AFTER_SECONDS) recording.stop.abort(FELL_SILENT);
    panel.showLevel(sound);
    show();
  }

  /** @returns Whether all that has been recorded is now text. */
  async function transcribe() {
    if (dictation.pieces.length === 0) return true;
    uploads++;
    show();
    try {
      await dictation.transcribe(interview, write, signal);
      panel.clearProblem();
      return true;
    } catch (error) {
      panel.showProblem(error, h("p", {}, words.kept), h("div", "row", button(words.tryAgain, transcribe), button(words.discard, discard, "quiet")));
      return false;
    } finally {
      uploads--;
      show();
    }
  }

  function discard() {
    dictation.pieces = [];
    panel.clearProblem();
    box.focus();
  }

  /** At the end, and without moving the caret of a member who is correcting. @param {string} text */
  function write(text) {
    const end = box.value.length;
    box.setRangeText(/\S$/.test(box.value) ? ` ${text}` : text, end, end, box.selectionStart === end ? "end" : "preserve");
    box.dispatchEvent(new Event("input"));
  }

  function hush() {
    reading?.abort();
    recording?.stop.abort(CALLED_OFF);
  }

  async function finish() {
    hush();
    await recording?.end;
    if (!(await transcribe())) throw new Problem(0, words.notAllText);
  }

  show();
  queueMicrotask(resume);
  return { element: panel.element, finish };
}

/** For a closed turn: how its answer was spoken, if that was in this tab. @param {Interview} interview @param {Turn} turn */
export function spokenNote(interview, turn) {
  const dictation = Dictation.of(interview, turn);
  dictation.isClosed = true;
  const text = delivery(dictation, interview.language);
  return text && h("small", "spoken", text);
}
