// Practising with a model.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Rig, answer, answerBox, button, link, see, send, start, until } from "./support/rig.js";

const rig = new Rig();
const { model, server } = rig;

test("from an invitation to the report, through a crash in mid-answer", async () => {
  const { page } = await rig.join();
  await page.getByLabel("Senior").check();
  await start(page, 2);
  const first = await (await answer(page, "An index is a B-tree.")).innerText();
  assert.match(first, /B\s+Sound, but thin\.\s+What was right\s+Names the structure\s+Missing or wrong\s+Says nothing of writes/);
  assert.match(first, /A strong answer\s+It trades slower writes/);
  assert.match(model.prompts[0], /senior/);
  await button(page, "Hint").click();
  await see(page, "Think of the writes.");

  model.hold();
  await send(page, "Writes must maintain it.");
  await see(page, "Grading your answer");
  await until("the model has the call", () => model.prompts.length === 2);
  await server.stop("SIGKILL");
  await page.getByText("Waiting for the server").waitFor();
  assert.equal(await answerBox(page).inputValue(), "Writes must maintain it.");
  model.release();
  await server.start(rig.flags);

  await see(page, "A fair start.");
  await see(page, "2 graded · 0 skipped · score +20");
  await link(page, "18 tokens").waitFor();
  assert.equal(await page.getByText("Waiting for the server").count(), 0);
  assert.match(await server.run("audit"), / 0 faults$/);
});

test("an answer sent while the server is down arrives once it is back", async () => {
  const { page } = await rig.join();
  await start(page, 1);
  await server.stop();
  await send(page, "Sent into the void.");
  await page.getByText("Waiting for the server").waitFor();
  await server.start(rig.flags);
  await see(page, "1 graded");
  assert.equal(model.prompts.length, 1);
});

test("markup in an answer, a topic and a verdict stays text, and code is shown as code", async () => {
  const markup = `<img src="/planted" onerror="document.title='planted'"><b>bold</b> [a](/planted) &amp;`;
  const { page } = await rig.join();
  const fields = ["feedback", "strong_answer", "next_question", "next_question_hint", "summary"];
  model.verdict = { rank: "D", strengths: [markup], gaps: [markup], ...Object.fromEntries(fields.map((name) => [name, markup])) };
  await page.getByLabel("Own topic").check();
  await page.getByRole("textbox", { name: "Topic" }).fill(markup);
  await page.getByLabel("for 1 token each").uncheck();
  await page.getByLabel("Questions").fill("2");
  await button(page, "Start").click();
  const turn = await answer(page, `${markup} and \`a < b\`\n\`\`\`html\n  <script>x</script>\n\n\`\`\``);
  assert.equal(await turn.locator("pre code").textContent(), "  <script>x</script>\n");
  assert.equal(await turn.locator("p code").textContent(), "a < b");
  // The question, the answer, the feedback, both lists and the strong answer.
  assert.equal((await turn.innerText()).split(markup).length - 1, 6);
  await button(page, "Hint").click();
  await page.getByRole("status").getByText(markup).waitFor();
  await answer(page, markup);
  const planted = page.locator("main :is(img, b, script, [href='/planted'])");
  assert.equal(await planted.count(), 0);
  for (const screen of ["History", "Progress"]) {
    await page.locator("nav").getByText(screen).click();
    await page.getByRole("heading", { name: screen, exact: true }).waitFor();
    await see(page, markup);
    assert.equal(await planted.count(), 0);
  }
});

test("a model's Markdown is drawn wherever it can appear, and the member's own stays as typed", async () => {
  const prose = "a * b * c, snake_case_name, __init__, $5 and $10, <script>, List<T>, ![x](/planted)";
  const text = `### Plan\n**굵게(bold)**는 *very* $O(\\log n)$, \\(n^2\\)\n\n3. \`one\`\n   - two\n\n\`\`\`c\nint **p;\n\`\`\`\n${prose}`;
  const { page } = await rig.join({ viewport: { width: 320, height: 568 } });
  const fields = ["feedback", "strong_answer", "next_question", "next_question_hint", "summary"];
  model.verdict = { rank: "D", strengths: ["constructor"], gaps: [text], ...Object.fromEntries(fields.map((name) => [name, text])) };
  const drawn = [
    "<h4>Plan</h4><p><strong>굵게(bold)</strong>는 <em>very</em> O(log n), n²</p>",
    '<ol><li value="3"><p><code>one</code></p><ul><li><p>two</p></li></ul></li></ol>',
    `<pre tabindex="0"><code>int **p;</code></pre><p>${prose.replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</p>`,
  ].join("");
  const copies = async () => (await page.locator("main").innerHTML()).split(drawn).length - 1;
  await start(page, 2);
  const turn = await answer(page, "**mine** and $x^2$\n### too");
  assert.equal(await turn.locator(".answer p").innerText(), "**mine** and $x^2$\n### too");
  assert.match(await page.locator("#announcer").innerText(), /^Grade D\. Plan\s+굵게\(bold\)는 very/);
  await button(page, "Hint").click();
  await page.getByRole("status").locator("h4").waitFor();
  // The feedback, the gap, the strong answer, the next question and its hint.
  assert.equal(await copies(), 5);
  await answer(page, "Again.");
  // Without the hint, but with a second grade, the summary, what to study and the question to retake.
  assert.equal(await copies(), 10);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("a draft, and then the wait for its grade, outlive a reload", async () => {
  const { page } = await rig.join();
  await start(page, 2);
  await answerBox(page).fill("Half a thought\n  그리고");
  await page.reload();
  assert.equal(await answerBox(page).inputValue(), "Half a thought\n  그리고");
  model.hold();
  await button(page, "Send answer").dblclick();
  await see(page, "Grading your answer");
  await page.reload();
  await see(page, "Grading your answer");
  model.release();
  await see(page, "Question 2 of 2");
  assert.equal(await answerBox(page).inputValue(), "");
  assert.equal(model.prompts.length, 1);
});

test("a member who waits for the model sees their place in the queue", async () => {
  const [{ page: first }, { page: second }] = [await rig.join(), await rig.join()];
  model.hold();
  for (const page of [first, second]) {
    await start(page, 1);
    await send(page, "Mine first.");
    await until("the model has a call", () => model.prompts.length === 1);
  }
  await see(second, "number 1 in the queue");
  model.release();
  await see(second, "1 graded");
});

test("polls are spaced out when the server does not wait", async () => {
  const { page } = await rig.join();
  /** @type {number[]} */
  const polls = [];
  await page.route(/\?wait=/, (route) => {
    polls.push(performance.now());
    return route.continue({ url: route.request().url().split("?")[0] });
  });
  await start(page, 1);
  model.hold();
  await send(page, "In no hurry.");
  await until("it has polled four times", () => polls.length >= 4);
  assert.ok(polls[3] - polls[0] > 1400, String(polls));
  model.release();
  await see(page, "1 graded");
});

test("a failed answer costs nothing, and is sent again without retyping", async () => {
  const { page } = await rig.join();
  await start(page, 1);
  model.status = 401;
  await send(page, "Worth keeping.");
  await see(page, "could not be graded");
  await page.reload();
  await see(page, "could not be graded");
  await link(page, "20 tokens").waitFor();
  model.status = 200;
  await button(page, "Try again").click();
  await page.locator("article").getByText("Worth keeping.").waitFor();
  await link(page, "19 tokens").waitFor();
});

test("skip, resume, retake, end, export and delete", async () => {
  const { page } = await rig.join();
  await start(page, 5);
  await button(page, "Skip").click();
  await see(page, "Question 2 of 5");
  await answerBox(page).fill("A draft for the second.");
  await link(page, "Practise").click();
  await page.getByRole("link", { name: "Question 2 of 5" }).click();

  await button(page, "Retake").click();
  await see(page, "Question 1, retake");
  await answer(page, "Second thoughts.");
  assert.match(await page.locator("article").first().innerText(), /Skipped/);
  assert.equal(await answerBox(page).inputValue(), "A draft for the second.");

  await button(page, "End interview").click();
  await page.getByRole("dialog").getByRole("button", { name: "End interview" }).click();
  await see(page, "1 graded · 2 skipped");
  for (const format of ["Markdown", "JSON"]) {
    const [download] = await Promise.all([page.waitForEvent("download"), link(page, format).click()]);
    assert.match(download.suggestedFilename(), format === "JSON" ? /\.json$/ : /\.md$/);
    assert.match(await readFile(await download.path(), "utf8"), /Second thoughts/);
  }
  await button(page, "Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await see(page, "No interviews yet.");
  await page.goBack();
  await see(page, "There is no such interview.");
});

test("a tab that was left behind keeps its text until the member moves on", async () => {
  const { page } = await rig.join();
  await start(page, 2);
  const other = await page.context().newPage();
  await other.goto(page.url());
  await answer(other, "From the other tab.");
  await send(page, "From the first tab.");
  await see(page, "already has a different answer");
  assert.equal(await answerBox(page).inputValue(), "From the first tab.");
  await button(page, "Show the interview as it is now").click();
  await see(page, "From the other tab.");
});

test("a résumé as PDF and a job description as text reach the model", async () => {
  const { page } = await rig.join();
  const printed = await page.context().newPage();
  await printed.setContent("<p>Built the billing service in Erlang.</p>");
  const pdf = await printed.pdf();
  /** @param {string} label @param {Buffer} buffer */
  const upload = (label, buffer) =>
    page.getByRole("group", { name: label, exact: true }).locator("[type=file]").setInputFiles({ name: "file", mimeType: "application/octet-stream", buffer });
  /** @param {string} name @param {RegExp} text */
  const filled = (name, text) => until(`${name} is read`, async () => text.test(await page.getByRole("textbox", { name }).inputValue()));

  await page.getByLabel("Résumé and job").check();
  await button(page, "Start").click();
  await see(page, "Give a résumé");
  await upload("Résumé", Buffer.from("%PDF-1.7 and no more"));
  await see(page, "The PDF is damaged");
  await upload("Résumé", pdf);
  await filled("Résumé", /billing service in Erlang/);
  await upload("Job description", Buffer.from("\ufeff결제 platform engineer\r\n"));
  await filled("Job description", /^결제 platform engineer$/);
  await page.getByLabel("Own topic").check();
  await page.reload();
  await page.getByLabel("Résumé and job").check();
  await page.getByLabel("for 1 token each").uncheck();
  await page.getByLabel("Questions").fill("1");
  await button(page, "Start").click();
  await answer(page, "The billing service.");
  await button(page, "Same subject again").click();
  await answerBox(page).waitFor();
  await answer(page, "Once more.");
  assert.equal(model.prompts.filter((prompt) => /in Erlang/.test(prompt) && /결제 platform engineer/.test(prompt)).length, 2);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /Erlang/);
});

test("progress is plotted, and the weakest topic is one step away", async () => {
  const { page } = await rig.join();
  for (const [topic, rank] of [["Databases", "A"], ["Networking", "D"], ["Security", "B"]]) {
    model.verdict = { rank };
    await start(page, 1, topic);
    await answer(page, "An answer.");
    await link(page, "Start another").click();
  }
  await page.locator("nav").getByText("Progress").click();
  const dots = page.locator(".chart circle");
  await dots.nth(2).waitFor();
  const [a, d, b] = await dots.evaluateAll((all) => all.map((dot) => dot.getBoundingClientRect().y));
  assert.ok(a < b && b < d);
  await button(page, "Practise it now").click();
  await page.getByRole("heading", { name: "Networking", level: 1 }).waitFor();
});
