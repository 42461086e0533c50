// One recording, from opening the microphone to closing it.

import { openMicrophone } from "./microphone.js";
import { Pauses } from "./pauses.js";

/** A microphone that was forgotten does not stay open. Five minutes of answer fit. */
export const MOST_MINUTES = 6;

/**
 * Adds to the `dictation` until `stop` aborts or the recording ends by itself.
 * @param {import("./dictation.js").Dictation} dictation
 * @param {{onPiece: () => void, onBlock: (pauses: Pauses) => void}} listeners
 * @param {AbortSignal} stop
 * @returns {Promise<"stopped" | "full" | "lost">}
 */
export async function record(dictation, { onPiece, onBlock }, stop) {
  const [pauses, ended] = [new Pauses(), new AbortController()];
  const signal = AbortSignal.any([stop, ended.signal]);
  const end = new Promise((resolve) => signal.addEventListener("abort", resolve));
  let rate = 0;

  /** @param {Float32Array[]} blocks */
  const keep = (blocks) => blocks.length > 0 && dictation.pieces.push({ blocks, rate });
  /** @param {Float32Array} block @param {number} blockRate */
  function add(block, blockRate) {
    rate = blockRate;
    if (keep(pauses.add(block))) onPiece();
    onBlock(pauses);
    if (pauses.seconds >= MOST_MINUTES * 60) ended.abort("full");
  }

  await openMicrophone(add, () => ended.abort("lost"), signal);
  await end;
  keep(pauses.rest());
  dictation.seconds += pauses.speaking;
  dictation.pauses.push(...pauses.long);
  return ended.signal.reason ?? "stopped";
}
