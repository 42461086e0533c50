// Runs on the browser's audio thread, and hands the microphone's samples to the page in blocks.

/** The audio thread's globals, which TypeScript and ESLint do not know. @type {any} */
const { AudioWorkletProcessor, registerProcessor } = globalThis;

class Capture extends AudioWorkletProcessor {
  #filled = 0;

  /** @param {{processorOptions: {length: number}}} options */
  constructor({ processorOptions }) {
    super();
    this.block = new Float32Array(processorOptions.length);
  }

  /** @param {Float32Array[][]} inputs */
  process([[samples = new Float32Array()]]) {
    for (const sample of samples) {
      this.block[this.#filled] = sample;
      this.#filled = (this.#filled + 1) % this.block.length;
      if (this.#filled === 0) this.port.postMessage(this.block);
    }
    return true;
  }
}

registerProcessor("capture", Capture);
