// What a member has said to one question: the sound that is not text yet, and how they spoke.
// It lives in this tab's memory, so it outlasts a visit to another screen but not a reload.

import { callOnce } from "../api.js";
import * as drafts from "../drafts.js";
import { toWav } from "./wav.js";

const ROUTE = "POST /v1/transcriptions";
/** A large model on a small server is slow. */
const TIMEOUT_MS = 180_000;

/** @type {Map<string, Dictation>} */
const all = new Map();
/** The id of the member who said it all. @type {string | null} */
let speaker = null;
let isServerReady = false;

export class Dictation {
  /** In the order in which they were spoken. @type {{blocks: Float32Array[], rate: number}[]} */
  pieces = [];
  /** As the server wrote it, before any correction. */
  text = "";
  seconds = 0;
  /** @type {number[]} */
  pauses = [];
  /** Whether its question has been graded or skipped, so that no piece is worth keeping. */
  isClosed = false;
  /** @type {Promise<unknown>} */
  #work = Promise.resolve();

  /** @param {Interview} interview @param {Turn} turn */
  static of(interview, turn) {
    forgetOthers();
    const key = `${interview.id}/${turn.n}`;
    const dictation = all.get(key) ?? new Dictation();
    all.set(key, dictation);
    return dictation;
  }

  /**
   * Turns every piece into text, one at a time. A piece that fails stays, with those after it.
   * @param {Interview} interview @param {(text: string) => void} onText @param {AbortSignal} signal
   */
  transcribe({ id, language }, onText, signal) {
    const drain = async () => {
      while (this.pieces.length > 0) {
        const [piece] = this.pieces;
        const body = await toWav(piece.blocks, piece.rate);
        const { text } = await callOnce(`${ROUTE}?language=${language}&interview=${id}`, { body, signal, timeout: TIMEOUT_MS });
        // It was discarded meanwhile.
        if (this.pieces[0] !== piece) continue;
        this.pieces.shift();
        if (!text) continue;
        this.text += ` ${text}`;
        onText(text);
      }
    };
    return (this.#work = this.#work.then(drain, drain));
  }
}

/** Sends no sound. So a server without a model says so before anyone speaks, and one with a model loads it. @param {AbortSignal} signal */
export async function wakeServer(signal) {
  if (!isServerReady) await callOnce(ROUTE, { body: await toWav([]), signal, timeout: TIMEOUT_MS });
  isServerReady = true;
}

function forgetOthers() {
  // As with drafts, a session that expired keeps them for when the same member signs in again.
  if (drafts.owner() !== speaker) all.clear();
  speaker = drafts.owner();
}

addEventListener("beforeunload", (event) => {
  forgetOthers();
  if ([...all.values()].some(({ pieces, isClosed }) => pieces.length > 0 && !isClosed)) event.preventDefault();
});
addEventListener("member-changed", forgetOthers);
