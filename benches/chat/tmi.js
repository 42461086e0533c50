// A tmi.js client that prints each line as JSON, and sends each window's lines to the model without waiting.
// Usage: node tmi.js SOCKET_URL MODEL_URL WINDOW_MILLISECONDS
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";

/**
 * The part of tmi.js that is used here. It ships no types.
 * @typedef {(channel: string, tags: Record<string, string>, text: string) => void} Listener
 * @typedef {{ on(event: "message", listener: Listener): void, connect(): Promise<unknown> }} Client
 * @type {{ Client: new (options: object) => Client }}
 */
const tmi = createRequire(import.meta.url)("tmi.js");

const SAMPLE = 150;
const STDOUT = 1;
const WRITE_CHARS = 32 << 10;
const [socketUrl, modelUrl, windowMillis] = process.argv.slice(2);
const socket = new URL(socketUrl);
const client = new tmi.Client({
  connection: { server: socket.hostname, port: Number(socket.port), secure: false, reconnect: false },
  // Otherwise it would call Twitch's real API.
  options: { skipUpdatingEmotesets: true, joinInterval: 300 },
  channels: ["demo"],
});

/** @type {string[][]} */
let batch = [];
let unwritten = "";

// Lines share a write, since one for each would be most of the cost. The write blocks, and so slows the reading:
// process.stdout would queue without limit what a pipe cannot take at once, and tmi.js has no way to pause.
function flush() {
  writeFileSync(STDOUT, unwritten);
  unwritten = "";
}

client.on("message", (channel, tags, text) => {
  const user = tags["display-name"];
  if (unwritten === "") setImmediate(flush);
  unwritten += JSON.stringify({ event: "message", channel, user, text }) + "\n";
  if (unwritten.length >= WRITE_CHARS) flush();
  if (batch.length < SAMPLE) batch.push([user, text]);
});

setInterval(async () => {
  if (batch.length === 0) return;
  const body = JSON.stringify({ model: "bench", messages: [{ role: "user", content: JSON.stringify(batch) }] });
  batch = [];
  const reply = await fetch(`${modelUrl}/chat/completions`, { method: "POST", body });
  await reply.json();
}, Number(windowMillis));

await client.connect();
