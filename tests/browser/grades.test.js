// The local grader, on its real weights, and the member's last word.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Rig, answer, answerBox, button, link, see, start } from "./support/rig.js";

const questions = mkdtempSync(join(tmpdir(), "viva-questions-"));
after(() => rmSync(questions, { recursive: true }));
writeFileSync(
  join(questions, "signals.toml"),
  `name = "Signals"
language = "en"

[[question]]
text = "How do SIGTERM and SIGKILL differ?"
strong_answer = "SIGTERM can be handled, so that a process can clean up. SIGKILL cannot be caught or ignored."

[[question.points]]
text = "SIGTERM can be handled."
terms = ["handl", "clean up"]

[[question.points]]
text = "SIGKILL cannot be caught."
terms = ["caught", "catch"]
follow_up = "What can a process do about SIGKILL?"
misconceptions = ["A handler can catch SIGKILL."]

[[question]]
text = "What does SIGHUP mean?"
strong_answer = "The terminal has gone. Daemons reload on it."
`,
);
const models = process.env.VIVA_MODELS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "viva/models");
const rig = new Rig({ offline: true, flags: ["--models", models, "--questions", questions] });

test("a false sentence is quoted, its correction waits for the follow-up, and ticks overrule the grade", async () => {
  const { page } = await rig.join();
  // One of two visits opens with this question, since unseen ones come first.
  await start(page, 3, "Signals");
  if ((await page.locator(".question").innerText()).includes("SIGHUP")) {
    await link(page, "Practise").click();
    await start(page, 3, "Signals");
  }
  const turn = await answer(page, "SIGTERM can be handled. A handler can catch SIGKILL.");
  await see(page, "Question 2 of 3, a follow-up");
  assert.match(await turn.innerText(), /This is wrong\s+A handler can catch SIGKILL\./);
  await page.reload();
  await see(page, "once you have answered or skipped the follow-up");
  assert.doesNotMatch((await page.locator("main").textContent()) ?? "", /cannot be caught/);

  await button(page, "Skip").click();
  await turn.getByRole("checkbox").first().waitFor();
  assert.match(await turn.innerText(), /A handler can catch SIGKILL\.\s+SIGKILL cannot be caught\./);
  await answerBox(page).fill("A draft.");
  await turn.getByLabel("SIGTERM can be handled.").check();
  await turn.getByLabel("SIGKILL cannot be caught.").check();
  await turn.getByRole("button", { name: "Grade by my ticks" }).click();
  await see(page, "You graded this yourself. Key points ticked: 2 of 2.");
  assert.match(await page.locator("#announcer").innerText(), /^Grade A/);
  assert.equal(await answerBox(page).inputValue(), "A draft.");
  await page.reload();
  await link(page, "19 tokens").waitFor();
  assert.equal(await turn.getByRole("checkbox", { checked: true }).count(), 2);
});
