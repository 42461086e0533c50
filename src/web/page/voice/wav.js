// Samples as a WAV file.

/** All that a speech model hears. It makes 30 s just under 1 MB. */
const RATE = 16_000;
const HEADER_BYTES = 44;

/** @param {Float32Array[]} blocks @param {number} rate */
export async function toWav(blocks, rate = RATE) {
  let file = encode(blocks, rate);
  // Decoding a file is the way to the browser's best resampler.
  if (rate !== RATE) file = encode([(await new OfflineAudioContext(1, 1, RATE).decodeAudioData(file)).getChannelData(0)], RATE);
  return new Blob([file], { type: "audio/wav" });
}

/** One channel of 16 bits. @param {Float32Array[]} blocks @param {number} rate */
function encode(blocks, rate) {
  const bytes = 2 * blocks.reduce((sum, block) => sum + block.length, 0);
  const file = new DataView(new ArrayBuffer(HEADER_BYTES + bytes));
  const [format, frame] = [1 | (1 << 16), 2 | (16 << 16)];
  const header = ["RIFF", HEADER_BYTES - 8 + bytes, "WAVE", "fmt ", 16, format, rate, 2 * rate, frame, "data", bytes];
  header.forEach((field, index) => {
    if (typeof field === "number") file.setUint32(4 * index, field, true);
    else new TextEncoder().encodeInto(field, new Uint8Array(file.buffer, 4 * index, 4));
  });
  let at = HEADER_BYTES;
  for (const block of blocks) {
    for (const sample of block) {
      file.setInt16(at, Math.round(32767 * Math.max(-1, Math.min(1, sample))), true);
      at += 2;
    }
  }
  return file.buffer;
}
