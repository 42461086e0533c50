// Every screen, checked by axe in both colour schemes.

import { test } from "node:test";
import { checkWithAxe } from "./support/axe.js";
import { Rig, answer, button, link, see, signOut } from "./support/rig.js";

const rig = new Rig();

test("no screen breaks one of axe's rules", async () => {
  const { page } = await rig.join();
  await page.getByText("More options").click();
  await page.getByLabel("Time for each answer").selectOption("60");
  await page.getByLabel("Questions").fill("2");
  await checkWithAxe(page);
  await button(page, "Start").click();
  rig.model.verdict = { rank: "D", mistakes: [{ quote: "An", correction: "Not so." }] };
  await answer(page, "An answer.");
  await button(page, "Ask about it").click();
  await page.keyboard.type("Which?\n");
  await see(page, "ten million");
  await checkWithAxe(page);
  await answer(page, "Another.");
  await checkWithAxe(page);
  for (const [screen, text] of [["Practise", "Review early"], ["History", "Export all"], ["Progress", "By topic"], ["Account", "Latest changes"]]) {
    await page.locator("nav").getByText(screen).click();
    await see(page, text);
    await checkWithAxe(page);
  }
  await link(page, "History").click();
  await signOut(page);
  await checkWithAxe(page);
});
