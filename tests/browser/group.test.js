// Leading a group, over HTTPS behind nginx as the docs set it up.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { checkWithAxe } from "./support/axe.js";
import { Rig, answer, button, link, see } from "./support/rig.js";

const rig = new Rig({ proxied: true });

/** @param {import("playwright-core").Page} page @param {string} name @param {string} text */
const upload = (page, name, text) => page.locator("[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

/** @param {import("playwright-core").Page} page @param {string} label */
const confirm = (page, label) => page.getByRole("dialog").getByRole("button", { name: label }).click();

/** @param {import("playwright-core").Page} page @param {import("playwright-core").Locator} control */
async function download(page, control) {
  const [file] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return readFile(await file.path(), "utf8");
}

test("a leader imports a sheet, assigns it, sees what was missed, sets a budget and removes a member", async () => {
  const leader = await rig.open(rig.server.welcome, { viewport: { width: 320, height: 568 } });
  assert.match(leader.url(), /^https:/);
  await link(leader, "Group").click();
  await see(leader, "Your questions");
  await upload(leader, "Week 1.csv", "question;answer\n;Alone");
  await see(leader, /row 2/i);
  await upload(leader, "Week 1.csv", "question;answer\nWhat is a <b>commit</b>?;A snapshot.\nWhat is a tag?;");
  await see(leader, "No reference answer");
  await checkWithAxe(leader);
  await button(leader, "Import").click();
  await button(leader, "Remove").waitFor();
  await button(leader, "Assign").click();
  await see(leader, "0 finished");
  await button(leader, "Invite").click();
  assert.match(await leader.getByLabel("Send them this link").inputValue(), /^https:.*#invite=/);
  await see(leader, "1 place left");

  rig.model.verdict = { rank: "D" };
  const members = [await rig.join(), await rig.join(), await rig.join()];
  for (const { page } of members) {
    await see(page, "The leader sees who finishes");
    assert.equal(await link(page, "Group").count(), 0);
    await button(page, "Start the assignment").click();
    await see(page, "What is a <b>commit</b>?");
    await answer(page, "Private words.");
    await answer(page, "Private words.");
  }

  await leader.reload();
  await see(leader, "3 finished");
  await button(leader, "Close now").click();
  await confirm(leader, "Close now");
  await see(leader, "3 missed of 3 first tries");
  assert.match(await download(leader, leader.locator("[href$=members]")), /member 2,18,.*,2,finished/);
  await leader.getByLabel("Price of a million input").fill("2.5");
  await leader.getByLabel("Price of a million output").fill("10");
  await leader.getByLabel("Monthly budget", { exact: true }).fill("0");
  await button(leader, "Save").click();
  await see(leader, "The budget is spent");
  await checkWithAxe(leader);
  assert.equal(await leader.evaluate(() => document.documentElement.scrollWidth), 320);
  assert.doesNotMatch(await leader.locator("main").innerText(), /Private words/);

  const { page, name } = members[0];
  await button(page, "Retake").first().click();
  await page.locator(".composer textarea").fill("Kept.");
  await button(page, "Send answer").click();
  await see(page, "used up its budget");
  assert.equal(await page.locator(".composer textarea").inputValue(), "Kept.");
  await leader.getByLabel("Monthly budget", { exact: true }).fill("");
  await button(leader, "Save").click();
  await leader.getByText("The budget is spent").waitFor({ state: "detached" });
  const controls = leader.getByRole("group", { name });
  await controls.getByText("Add 20").click();
  await controls.getByText("38 tokens").waitFor();
  await controls.getByText("Remove").click();
  await confirm(leader, "Remove");
  await controls.waitFor({ state: "detached" });
  await page.reload();
  await button(page, "Sign in").waitFor();
});

test("a member joins the ranking, takes their interviews to another account, and deletes the first", async () => {
  const { page, name } = await rig.join();
  await button(page, "Start").click();
  await answer(page, "Mine to keep.");
  await link(page, "Progress").first().click();
  await see(page, "1 day in a row");
  await button(page, "Join the weekly ranking").click();
  await page.locator("main strong", { hasText: name }).waitFor();
  await link(page, "History").click();
  const exported = await download(page, link(page, "JSON"));
  await link(page, "Account").click();
  await button(page, "Delete my account").click();
  await confirm(page, "Delete");
  await button(page, "Sign in").waitFor();

  const { page: moved } = await rig.join();
  await link(moved, "Account").click();
  await see(moved, "Your data");
  await upload(moved, "notes.json", "{}");
  await see(moved, "not one of viva's JSON exports");
  await upload(moved, "viva.json", `\ufeff${exported}`);
  await see(moved, "Imported 1 interview.");
  await link(moved, "History").click();
  await moved.locator("a.entry", { hasText: "Imported" }).click();
  await see(moved, "Mine to keep.");
});
