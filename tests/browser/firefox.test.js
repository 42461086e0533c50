// The main path in the system's Firefox, which Playwright cannot drive.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { Model } from "./support/model.js";
import { Server } from "./support/server.js";

test("from an invitation to the report, the progress and the review", async (context) => {
  const [server, model] = [new Server(), new Model()];
  const executablePath = execFileSync("sh", ["-c", "command -v firefox-esr || command -v firefox"]).toString().trim();
  const browser = await launch({ browser: "firefox", executablePath, timeout: 120_000 });
  context.after(() => Promise.all([browser.close(), server.remove(), model.stop()]));
  await server.start(await model.start());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  const see = (/** @type {string} */ text) => page.locator(`main ::-p-text(${text})`).wait();
  const press = (/** @type {string} */ label) => page.locator(`:is(button, a)::-p-text(${label})`).click();

  await page.goto(await server.run("admin", "invite"));
  await page.locator("[name=name]").fill("fox");
  await page.locator("[name=password]").fill("correct horse");
  await press("Join");
  await page.locator("[name=questions]").fill("2");
  await press("Start");
  await press("Ask about it");
  await page.keyboard.type("Which engine?\n");
  await see("ten million");
  model.verdict = { rank: "D" };
  for (const next of ["Question 2 of 2", "2 graded"]) {
    await page.locator(".composer textarea").fill("An index is a sorted copy.");
    await press("Send answer");
    await see(next);
  }
  await press("Progress");
  await page.locator(".chart circle").wait();
  await press("Practise");
  await press("Review early");
  await see("Question 1 of 2");
  assert.deepEqual(faults, []);
});
