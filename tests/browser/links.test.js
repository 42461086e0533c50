// Getting a link, and opening one where somebody is signed in.

import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, Rig, answerBox, button, cookieHolder, link, see, start } from "./support/rig.js";

const rig = new Rig({ offline: true });
const { server } = rig;

for (const [locale, question, placeholder] of [["en-GB", "lost your password", "NAME"], ["ko-KR", "비밀번호를 잊었다면", "이름"]]) {
  test(`the advice for a lost password leads to the member's own account and a new password, in ${locale}`, async () => {
    const { name } = await rig.join();
    const page = await rig.open(server.url, { locale });
    const command = await page.locator("small", { hasText: question }).locator("code").innerText();
    const [, ...args] = command.split(" ").map((word) => (word === `"${placeholder}"` ? name : word));
    await page.goto(await server.run(...args));
    await page.locator("[name=questions]").waitFor();
    assert.equal(await cookieHolder(page), name);
    await page.locator(".notice a").click();
    await page.locator("[type=password]").fill("a new password");
    await page.keyboard.press("Enter");
    await page.locator(".notice.good:not(:empty)").waitFor();
  });
}

test("a used or dead link says so, and who is signed in", async () => {
  const [{ name: other }, { page, name }] = [await rig.join(), await rig.join()];
  const [used, cancelled] = [await server.run("admin", "sign-in", other), await server.run("admin", "invite")];
  await see(await rig.open(used), "Start an interview");
  await server.run("admin", "cancel-invites");
  for (const dead of [used, cancelled, `${server.url}/#sign-in=mistyped`]) {
    await page.goto(dead);
    await see(page, "This link is wrong, used up or expired.");
    await see(page, `${name} is signed in on this browser.`);
    await button(page, `Continue as ${name}`).click();
    await see(page, "Start an interview");
  }
  await page.goto(used);
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
  assert.equal(await cookieHolder(page), undefined);
});

test("another member's link asks first, and is not used up by a no", async () => {
  const [{ name: other }, { page, name }] = [await rig.join(), await rig.join()];
  await start(page, 1);
  await answerBox(page).fill("A private draft.");
  const [interview, good] = [page.url(), await server.run("admin", "sign-in", other)];
  await page.goto(good);
  await see(page, `${name} is signed in on this browser.`);
  await button(page, `Continue as ${name}`).click();
  await page.goto(interview);
  assert.equal(await answerBox(page).inputValue(), "A private draft.");

  await page.goto(good);
  await button(page, `Sign in as ${other}`).waitFor();
  await page.reload();
  await button(page, `Sign in as ${other}`).click();
  await link(page, `Signed in as ${other}`).waitFor();
  await see(page, "Start an interview");
  assert.equal(await cookieHolder(page), other);
  assert.equal(await page.evaluate(() => history.state), null);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /private/);
});

test("a member's own link asks nothing, also straight after a reset", async () => {
  const { page, name } = await rig.join();
  await link(page, "History").click();
  await page.goto(await server.run("admin", "reset-password", name));
  await see(page, "You have no password yet.");
  await link(page, "History").click();
  await see(page, "No interviews yet.");
  await page.goto(await server.run("admin", "sign-in", name));
  await see(page, "Start an interview");
});

test("an invitation says whom joining signs out", async () => {
  const { page, name } = await rig.join();
  await page.goto(await server.run("admin", "invite"));
  await see(page, `${name} is signed in on this browser. Going on signs them out`);
  await page.getByLabel("Name").fill("newcomer");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Join").click();
  await link(page, "Signed in as newcomer").waitFor();
  await see(page, "Start an interview");
});
