// The microphone, as blocks of samples.

import { Problem } from "../problem.js";
import { BLOCKS_A_SECOND } from "./pauses.js";
import { words } from "./words.js";

/**
 * Listens until `signal` aborts, and then lets go of the microphone.
 * @param {(block: Float32Array, rate: number) => void} onBlock
 * @param {() => void} onLost For a microphone that is unplugged, or taken away.
 * @param {AbortSignal} signal
 */
export async function openMicrophone(onBlock, onLost, signal) {
  if (!navigator.mediaDevices) throw new Problem(0, words.needsHttps);
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
    const cause = { NotAllowedError: words.refused, NotFoundError: words.noMicrophone }[String(error.name)];
    throw new Problem(0, cause ?? words.microphoneFailed);
  });
  // At the device's own rate, since not every browser can connect a microphone at another.
  const context = new AudioContext();
  const [track] = stream.getAudioTracks();
  const close = () => {
    track.stop();
    if (context.state !== "closed") context.close();
  };
  try {
    await context.audioWorklet.addModule("/voice/capture.js").catch(() => {
      throw new Problem(0, words.microphoneFailed);
    });
    signal.throwIfAborted();
  } catch (error) {
    close();
    throw error;
  }
  const capture = new AudioWorkletNode(context, "capture", {
    channelCount: 1,
    channelCountMode: "explicit",
    processorOptions: { length: Math.round(context.sampleRate / BLOCKS_A_SECOND) },
  });
  capture.port.onmessage = ({ data }) => signal.aborted || onBlock(data, context.sampleRate);
  track.addEventListener("ended", onLost, { signal });
  signal.addEventListener("abort", close);
  // It writes only silence there, but some browsers run nothing that leads nowhere.
  context.createMediaStreamSource(stream).connect(capture).connect(context.destination);
  // The click that asked for this may be too long ago for it to have started by itself.
  context.resume();
}
