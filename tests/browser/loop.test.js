// Talking, written questions, memory and pressure.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, answer, answerBox, button, link, see, start } from "./support/rig.js";

const rig = new Rig();

test("a clarifying question and an objection are answered, through a reload, and leave the draft alone", async () => {
  const { page } = await rig.join({ tokens: 5 });
  await start(page, 2);
  await answerBox(page).fill("So far");
  await button(page, "Ask about it").click();
  rig.model.hold();
  await page.keyboard.type("How many users?\n");
  await see(page, "The interviewer is replying");
  await page.reload();
  await see(page, "The interviewer is replying");
  rig.model.release();
  await page.locator(".exchange strong", { hasText: "ten million" }).waitFor();
  assert.equal(await answerBox(page).inputValue(), "So far");
  await see(page, "Question 1 of 2");

  const turn = await answer(page, "An answer.");
  await button(page, "Ask why, or object").click();
  rig.model.status = 400;
  await page.keyboard.type("Why not A?\n");
  await see(page, "There was no reply. It cost nothing.");
  rig.model.status = 200;
  await page.keyboard.press("Enter");
  await turn.locator(".exchange").nth(1).waitFor();
  await link(page, "2 tokens").waitFor();
});

test("the form says what written questions cost, and they come at the start and after a skip", async () => {
  const { page } = await rig.join({ tokens: 5 });
  await page.getByLabel("Own topic").check();
  await page.getByRole("textbox", { name: "Topic" }).fill("Kafka");
  assert.ok(await page.getByLabel("for 1 token each").isChecked());
  await button(page, "Start").click();
  await see(page, "Written 1?");
  rig.model.status = 400;
  await button(page, "Skip").click();
  await see(page, "this stock one stands");
  rig.model.status = 200;
  await button(page, "Write one that fits me · 1 token").click();
  await see(page, "Written 3?");
  await link(page, "3 tokens").waitFor();
});

test("a timed exam of mixed topics keeps late text, holds its grades, and its misses come back", async () => {
  const { page } = await rig.join();
  await page.clock.install();
  await page.getByText("More options").click();
  await page.getByLabel("Mix several topics").check();
  await page.getByLabel("Exam:").check();
  await page.getByLabel("Time for each answer").selectOption("60");
  await page.getByLabel("Security", { exact: true }).check();
  await page.reload();
  await page.getByLabel("Questions").fill("2");
  await button(page, "Start").click();
  await page.getByRole("heading", { name: /^\w.*, Security$/ }).waitFor();
  await answerBox(page).fill("Late, but whole.");
  await page.clock.fastForward("01:10");
  await page.reload();
  await see(page, /0:[1-5]\d over/);
  rig.model.verdict = { rank: "D" };
  await page.locator(".composer .primary").click();
  await see(page, "The grade comes with the report.");
  assert.doesNotMatch(await page.locator("main").innerText(), /thin|strong answer/);
  await answer(page, "Another.");
  await page.locator(".report h2:focus").waitFor();
  assert.equal(await page.getByText("Sound, but thin.").count(), 2);
  assert.equal(await page.locator(".answer p").first().innerText(), "Late, but whole.");

  const asked = await page.locator("article .question").first().innerText();
  await link(page, "Practise").click();
  await button(page, "Review early").click();
  await see(page, "Question 1 of 2");
  assert.equal(await page.locator(".composer .question").innerText(), asked);
});

test("feedback and a reply are shown as they are written, and through a reload", async () => {
  const { page } = await rig.join();
  const live = (/** @type {string} */ text) => page.locator(".live").getByText(text, { exact: true }).waitFor();
  await start(page, 2);
  rig.model.begins = true;
  rig.model.hold();
  await answerBox(page).fill("An answer.");
  await button(page, "Send answer").click();
  await live("Sound,");
  await page.reload();
  await live("Sound,");
  rig.model.release();
  await page.locator("article").getByText("Sound, but thin.").waitFor();

  rig.model.hold();
  await button(page, "Ask why, or object").click();
  await page.keyboard.type("Why?\n");
  await live("Assume");
  rig.model.release();
  await page.locator(".exchange").waitFor();
  await page.locator(".live:not(:empty)").waitFor({ state: "detached" });
});
