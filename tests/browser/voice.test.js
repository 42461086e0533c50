// Answering aloud. The microphone plays two sentences of espeak-ng's, 3 s apart, and is then silent.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";
import { Pauses } from "../../src/web/page/voice/pauses.js";
import { Rig, answerBox, button, link, see, start, until } from "./support/rig.js";
import { Scribe } from "./support/scribe.js";
import { VIVA } from "./support/server.js";

/** @typedef {import("./support/rig.js").Page} Page */

const SENTENCES = ["The database can find the answer without reading the whole table.", "This is very important."];
const dir = mkdtempSync(join(tmpdir(), "viva-voice-"));
const file = join(dir, "answer.wav");
execFileSync("espeak-ng", ["-m", "-s", "150", "-v", "en-us", "-w", file, `<speak>Well, <break time="200ms"/>${SENTENCES.join(' <break time="3s"/> ')}</speak>`]);
const scribe = new Scribe();
const rig = new Rig({ flags: await scribe.start(), switches: ["--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${file}%noloop`] });
beforeEach(() => scribe.reset());
after(() => rmSync(dir, { recursive: true }));

/** A member at their first question. Chromium has no voice here, so what it is asked to say goes to `said`. */
async function atQuestion(questions = 2, options = {}) {
  const { page } = await rig.join({ permissions: ["microphone"], viewport: { width: 320, height: 568 }, ...options });
  const [said, streams] = [/** @type {string[]} */ ([]), await page.evaluateHandle(() => /** @type {MediaStream[]} */ ([]))];
  await page.exposeFunction("say", (/** @type {string} */ text) => said.push(text));
  await streams.evaluate((streams) => {
    speechSynthesis.getVoices = () => [];
    speechSynthesis.speak = (utterance) => Reflect.get(window, "say")(utterance.text).then(() => utterance.dispatchEvent(new Event("end")));
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = (wanted) => open(wanted).then((stream) => (streams.push(stream), stream));
  });
  await start(page, questions);
  return { page, said, isListening: () => streams.evaluate((streams) => streams.some(({ active }) => active)) };
}

/** @param {Page} page @param {RegExp} text */
const typed = (page, text) => until(`the box has ${text}`, async () => text.test(await answerBox(page).inputValue()));
/** @param {Page} page @param {string} time */
const recorded = (page, time) => page.getByRole("timer").getByText(new RegExp(time)).waitFor();

test("hands-free asks, listens and sends, and turning it off or leaving frees the microphone", async () => {
  const { page, said, isListening } = await atQuestion(3);
  const question = await page.locator(".composer .question").innerText();
  await button(page, "Hands-free").click();
  await see(page, "Sending in a moment");
  assert.equal(said.join(" "), question);

  await page.locator("article").waitFor();
  assert.match(await page.locator("article .answer").innerText(), /<b>조각<\/b> 1\. <b>조각<\/b> 2\.\s+Spoke for 0:\d\d · \d+ words a minute · 1 long pause, up to [34] s/);
  assert.equal(scribe.forms[0].get("prompt"), question);
  await see(page, "Listening.");
  assert.match(String(said.at(-1)), /^Follow-up/);
  await button(page, "Hands-free").click();
  await until("it has let go", async () => !(await isListening()));

  await button(page, "Speak").click();
  await recorded(page, "0:0");
  await link(page, "History").click();
  await until("it has let go", async () => !(await isListening()));
});

test("a recording that could not be transcribed is kept, also on another screen, and holds the answer back", async () => {
  const { page } = await atQuestion();
  scribe.status = 500;
  await answerBox(page).fill("Typed first.");
  await button(page, "Speak").click();
  await recorded(page, "0:0[2-9]");
  await page.locator(".composer .primary").click();
  await see(page, "Not sent, because part of your recording is not text yet");
  await see(page, "The transcription server failed");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);

  await link(page, "History").click();
  await page.getByRole("heading", { name: "History" }).waitFor();
  await page.goBack();
  await see(page, "Your recording is kept");
  scribe.status = 200;
  await button(page, "Try again").click();
  await typed(page, /^Typed first\. <b>조각<\/b> 1\./);
  await see(page, /Spoke for 0:\d\d/);
  assert.equal(rig.model.prompts.length, 0);
  await page.reload();
  await typed(page, /조각/);
});

test("a refused microphone says so, in Korean too, and the question can still be heard", async () => {
  const { page, said } = await atQuestion(1, { permissions: [] });
  await button(page, "Read aloud").click();
  await until("it has been read", () => said.length > 0);
  await button(page, "Speak").click();
  await see(page, "This page may not use the microphone");
  await button(page, "한국어").click();
  await button(page, "말하기").click();
  await see(page, "마이크 사용이 차단되어 있습니다");
});

test("without weights it says so at once, and with them Whisper writes at the first pause", async () => {
  await rig.server.stop();
  await rig.server.start([]);
  const { page, isListening } = await atQuestion();
  await button(page, "Speak").click();
  await see(page, "This server has no speech model");
  assert.equal(await isListening(), false);

  await rig.server.stop();
  await rig.server.start(["--models", execFileSync(VIVA, ["models", "fetch", "speech"]).toString().trim().split(" are in ")[1]]);
  await button(page, "Speak").click();
  await page.waitForFunction(() => Number(document.querySelector("meter")?.value) > 0.5);
  await typed(page, /the database can find the answer without reading/i);
  assert.equal(await isListening(), true);
});

test("five minutes are cut into pieces of at most 28 s, with every block once and in order", () => {
  /** Seconds of speech, then of silence. */
  for (const [speech, silence, longPauses] of [[0.3, 0.06, 0], [4, 0.6, 0], [2.5, 2.5, 59], [0, 1, 0]]) {
    const pauses = new Pauses();
    const isLoud = (/** @type {number} */ block) => block % ((speech + silence) * 50) >= silence * 50 && block % 20 !== 0;
    const blocks = Array.from({ length: 300 * 50 }, (_, block) => Float32Array.of(isLoud(block) ? 0.1 : 0.002));
    const pieces = [...blocks.map((block) => pauses.add(block)), pauses.rest()].filter((piece) => piece.length > 0);
    assert.ok(pieces.flat().length === blocks.length && pieces.flat().every((block, index) => block === blocks[index]));
    assert.ok(pieces.every((piece) => piece.length <= 28 * 50) && pieces.slice(1).every(([first], index) => Math.min(first[0], Number(pieces[index].at(-1))) < 0.1));
    assert.equal(pauses.long.length, longPauses);
    assert.ok(speech ? pauses.speaking > 295 : pauses.speaking === 0);
  }
});
