// Every screen, checked by axe in both colour schemes.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { Rig, answer, button, link, see, signOut } from "./support/rig.js";

const rig = new Rig();

/** @param {import("playwright-core").Page} page */
async function check(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    /** @type {import("axe-core").AxeResults} */
    const { violations, passes } = await page.evaluate("axe.run({ preload: false })");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], `${page.url()}, ${colorScheme}`);
    assert.ok(passes.length > 10);
  }
}

test("no screen breaks one of axe's rules", async () => {
  const { page } = await rig.join();
  await page.getByText("More options").click();
  await page.getByLabel("Time for each answer").selectOption("60");
  await page.getByLabel("Questions").fill("2");
  await check(page);
  await button(page, "Start").click();
  rig.model.verdict = { rank: "D", mistakes: [{ quote: "An", correction: "Not so." }] };
  await answer(page, "An answer.");
  await button(page, "Ask about it").click();
  await page.keyboard.type("Which?\n");
  await see(page, "ten million");
  await check(page);
  await answer(page, "Another.");
  await check(page);
  for (const [screen, text] of [["Practise", "Review early"], ["History", "Export all"], ["Progress", "By topic"], ["Account", "Latest changes"]]) {
    await page.locator("nav").getByText(screen).click();
    await see(page, text);
    await check(page);
  }
  await link(page, "History").click();
  await signOut(page);
  await check(page);
});
