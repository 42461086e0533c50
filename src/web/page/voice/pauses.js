// Follows one recording's loudness: when the member speaks, when they pause, and where to cut it into pieces.
// No sound is ever dropped here. The server decides what is speech.

export const BLOCKS_A_SECOND = 50;
export const LONG_PAUSE_SECONDS = 2;

/** Speech is louder than this, and this much louder than the quietest block of late. In decibels. */
const [FAINTEST, CONTRAST] = [-55, 12];
const MEMORY = 3 * BLOCKS_A_SECOND;
/** A shorter sound is a click. */
const SHORTEST_SOUND = 3;
/** Seconds of a piece, and of the pause that then ends it. A model hears long pieces better, and short ones sooner. */
const CUTS = [[2, 1.2], [8, 0.5], [18, 0.2]];
/** Without any such pause, a piece ends at its quietest block of late. */
const LONGEST_PIECE = 28 * BLOCKS_A_SECOND;

export class Pauses {
  /** The loudness of each block, in decibels. @type {number[]} */
  #levels = [];
  /** The blocks since the last cut. @type {Float32Array[]} */
  #blocks = [];
  #loudRun = 0;
  /** How many blocks had come when speech began, and when it was last heard. @type {[number, number] | undefined} */
  #speech;
  /** The length of each long pause between two words, in seconds. @type {number[]} */
  long = [];

  /** @param {Float32Array} block @returns {Float32Array[]} A piece, if one has ended, or nothing. */
  add(block) {
    const level = 10 * Math.log10(block.reduce((sum, sample) => sum + sample * sample, 1e-9) / block.length);
    const count = this.#levels.push(level);
    const recent = this.#levels.slice(-MEMORY);
    const quietest = Math.min(...recent);
    this.#loudRun = level > Math.max(FAINTEST, quietest + CONTRAST) ? this.#loudRun + 1 : 0;
    if (this.#loudRun >= SHORTEST_SOUND) {
      if (this.silence >= LONG_PAUSE_SECONDS) this.long.push(this.silence);
      this.#speech = [this.#speech?.[0] ?? count - SHORTEST_SOUND, count];
    }

    const length = this.#blocks.push(block);
    const spoken = (this.#speech?.[1] ?? 0) - (count - length);
    const isAtPause = spoken > 0 && CUTS.some(([least, pause]) => length >= least * BLOCKS_A_SECOND && this.silence >= pause);
    if (isAtPause && this.#loudRun === 0) return this.rest();
    return length < LONGEST_PIECE ? [] : this.#blocks.splice(0, length - recent.length + recent.lastIndexOf(quietest));
  }

  /** Takes all that has not been cut off yet. */
  rest() {
    return this.#blocks.splice(0);
  }

  /** From 0 to 1, for a meter. */
  get level() {
    return Math.max(0, Math.min(1, ((this.#levels.at(-1) ?? -60) + 60) / 50));
  }

  get seconds() {
    return this.#levels.length / BLOCKS_A_SECOND;
  }

  /** Seconds from the first word to the last. */
  get speaking() {
    return this.#speech ? (this.#speech[1] - this.#speech[0]) / BLOCKS_A_SECOND : 0;
  }

  /** Seconds since the last word, or 0 before the first. */
  get silence() {
    return this.#speech ? this.seconds - this.#speech[1] / BLOCKS_A_SECOND : 0;
  }
}
