// Each kind of round from start to report, on a small phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, answer, answerBox, button, see } from "./support/rig.js";

const rig = new Rig();

for (const [name, length, lastPart] of [["Behavioural", 6, "The result"], ["Design problems", 4, "Failures"], ["Coding problems", 3, "Edge cases"]]) {
  test(`${name}: from start to a report on each part`, async () => {
    const { page } = await rig.join({ viewport: { width: 320, height: 568 } });
    const fits = async () => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    await page.getByLabel(String(name), { exact: true }).check();
    await button(page, "Start").click();
    await see(page, `Question 1 of ${length}`);
    if (name === "Design problems") {
      await button(page, "Requirements").click();
      await page.getByRole("status").getByRole("listitem").nth(3).waitFor();
    }
    await fits();
    for (let count = 0; count < Number(length); count++) await answer(page, "My answer.");
    assert.match(await page.locator(".report").innerText(), new RegExp(`B\\s+${lastPart}`));
    await fits();
  });
}

test("the box for code indents, lets the keyboard leave, and its text is shown as code", async () => {
  const { page } = await rig.join();
  await page.getByLabel("Résumé and job", { exact: true }).check();
  await page.getByRole("textbox", { name: "Job description" }).fill("Backend developer");
  await page.getByLabel("Ask about").selectOption("coding");
  await page.getByLabel("for 1 token each").uncheck();
  await button(page, "Start").click();
  await see(page, "Your code is read, and never run.");
  await answerBox(page).focus();
  await page.keyboard.type("def f(a):\nif a:\nreturn 1");
  for (const key of ["Tab", "Escape", "Tab"]) await page.keyboard.press(key);
  await page.locator(".composer button:focus").waitFor();
  await page.locator(".composer .primary").press("Enter");
  assert.equal(await page.locator(".answer pre").textContent(), "def f(a):\n    if a:\n        return 1    ");
  assert.match(rig.model.prompts[0], /Backend developer/);
  assert.equal(await page.locator(".composer textarea.code").count(), 0);
});
