// Double clicks, interruptions and stale screens.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, Rig, answer, answerBox, button, link, see, start } from "./support/rig.js";

const rig = new Rig();

/** Keeps matching requests waiting until the function that it gives is called. @param {import("playwright-core").Page} page @param {string} pattern */
async function delay(page, pattern) {
  let release = () => {};
  const gate = new Promise((resolve) => (release = () => resolve(null)));
  await page.route(pattern, (route) => gate.then(() => route.continue()));
  return release;
}

test("a retake hides the strong answer, can be cancelled, and its End warns of the draft that it interrupted", async () => {
  const { page } = await rig.join();
  await start(page, 2);
  await answer(page, "First.");
  await answerBox(page).fill("A draft of 2");
  await button(page, "Retake").click();
  await see(page, "Hidden until your retake is over.");
  assert.doesNotMatch(await page.locator("main").innerText(), /slower writes|nothing of writes/);
  await button(page, "End interview").click();
  assert.match(await page.getByRole("dialog").innerText(), /will be discarded/);
  await button(page, "Cancel").click();
  await button(page, "Cancel retake").click();
  await see(page, "slower writes");
  assert.equal(await answerBox(page).inputValue(), "A draft of 2");
  await answer(page, "Second.");
  await see(page, "2 graded · 0 skipped");
  assert.equal(await page.locator("article").count(), 2);
});

test("the second click of a double click skips nothing, and Send waits for a hint", async () => {
  const { page } = await rig.join();
  await start(page, 5);
  await button(page, "Skip").click();
  await see(page, "Question 2 of 5");
  await button(page, "Skip").dispatchEvent("click", { detail: 2 });
  const release = await delay(page, "**/hint*");
  await button(page, "Hint").click();
  await answerBox(page).fill("Sent meanwhile.");
  await button(page, "Send answer").click();
  release();
  await page.locator("article", { hasText: "Question 2 of 5" }).getByText("Sent meanwhile.").waitFor();
});

test("a second file and Start wait for the first file, and a résumé outlasts another interview", async () => {
  const { page } = await rig.join();
  await page.getByLabel("Résumé and job").check();
  await page.getByRole("textbox", { name: "Résumé" }).fill("Kept");
  await page.getByLabel("Question bank").check();
  await start(page, 1);
  await link(page, "Practise").click();
  await page.getByLabel("Résumé and job").check();
  assert.equal(await page.getByRole("textbox", { name: "Résumé" }).inputValue(), "Kept");

  const release = await delay(page, "**/documents");
  for (const [index, text] of ["Ran a queue", "Payments lead"].entries()) {
    await page.locator("[type=file]").nth(index).setInputFiles({ name: "a.txt", mimeType: "text/plain", buffer: Buffer.from(text) });
  }
  await button(page, "Start").click();
  release();
  await page.getByRole("heading", { name: "Résumé and role: Payments lead" }).waitFor();
  await see(page, "Written 1?");
  assert.match(rig.model.prompts[0], /Ran a queue/);
});

test("an export that cannot work says why", async () => {
  const { page } = await rig.join();
  await start(page, 1);
  await page.context().setOffline(true);
  await link(page, "Markdown").click();
  await see(page, "The server cannot be reached.");
  await page.context().setOffline(false);
  await page.context().clearCookies();
  await link(page, "Markdown").click();
  await see(page, "Your session has ended.");
});

test("History keeps its place and its words whole, and an old unfinished interview is offered", async () => {
  const { page } = await rig.join({ viewport: { width: 320, height: 568 } });
  const post = async (/** @type {string} */ path, data = {}) => (await page.request.post(path, { data, headers: { Origin: rig.server.url } })).json();
  await post("/v1/interviews", { topic: "operating-systems", questions: 20 });
  for (let count = 0; count < 22; count++) await post(`/v1/interviews/${(await post("/v1/interviews", { topic: "security", questions: 1 })).id}/end`);
  await page.reload();
  await page.locator("a.entry", { hasText: "Operating systems" }).waitFor();
  await link(page, "History").click();
  await button(page, "Show more").click();
  const oldest = page.locator("a.entry").nth(22);
  assert.equal(await oldest.locator("strong").evaluate((name) => name.getClientRects().length), 1);
  await oldest.click();
  await answerBox(page).waitFor();
  await page.goBack();
  await oldest.waitFor();
  assert.ok(await oldest.evaluate((row) => row.getBoundingClientRect().top < innerHeight));
});

test("Progress follows the page's language", async () => {
  const { page } = await rig.join();
  await start(page, 1);
  await answer(page, "An answer.");
  await button(page, "한국어").click();
  await link(page, "성장").first().click();
  await see(page, "데이터베이스");
  await button(page, "지금 연습하기").click();
  assert.match(await page.locator(".composer .question").innerText(), /[가-힣]/);
});

test("a grant shows everywhere by itself, and a password's messages replace each other", async () => {
  const { page, name } = await rig.join({ tokens: 0 });
  await page.clock.install();
  await page.goto("/?#/account");
  await see(page, "You have no tokens left");
  await rig.server.run("admin", "grant", name, "3");
  await page.clock.fastForward("00:16");
  await page.getByRole("heading", { name: "3 tokens" }).waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /no tokens|0 tokens/);

  for (const message of ["Password saved.", "is wrong"]) {
    await page.getByLabel("Current password").fill(PASSWORD);
    await page.getByLabel("New password").fill("another password");
    await button(page, "Change password").click();
    await see(page, message);
  }
  assert.equal(await page.getByText("Password saved.").count(), 0);
});

test("a spent invitation and a taken name are told at once, and leaving without a password warns", async () => {
  const { name } = await rig.join();
  await see(await rig.open(`${rig.server.url}/#invite=spent`), "Ask the server's owner for another.");
  const joining = await rig.open(await rig.server.run("admin", "invite"));
  await joining.getByLabel("Name").fill(name.toUpperCase());
  await joining.keyboard.press("Tab");
  await see(joining, "Choose another, or sign in");

  const owner = await rig.open(await rig.server.run("admin", "sign-in"));
  await link(owner, "Account").click();
  await button(owner, "Sign out").click();
  assert.match(await owner.getByRole("dialog").innerText(), /You have no password/);
});

test("a browser that refuses storage works, in either language", async () => {
  const { page } = await rig.join();
  await page.addInitScript(() => Object.defineProperty(window, "localStorage", { get() { throw new DOMException("", "SecurityError"); } }));
  await page.reload();
  await start(page, 1);
  await answer(page, "An answer.");
  await button(page, "한국어").click();
  await see(page, "리포트");
});
