// Errors, in the page's language and in the words of its forms.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Rig, button, link, see, send } from "./support/rig.js";

/** @typedef {import("playwright-core").Page} Page */

const rig = new Rig();
const KOREAN = { locale: "ko-KR" };

/** Waits until an alert says exactly this. @param {Page} page @param {string} text */
const alerted = (page, text) => page.getByRole("alert").getByText(text, { exact: true }).waitFor();

test("a job description has a counter, and one that is too long is refused by its label", async () => {
  for (const [locale, label, refusal] of [
    ["en-GB", "Job description", "Job description has 100,000 characters; the limit is 30,000."],
    ["ko-KR", "직무 설명", "직무 설명의 길이가 100,000자입니다. 30,000자까지 쓸 수 있습니다."],
  ]) {
    const { page } = await rig.join({ locale });
    await page.locator("[name=kind][value=documents]").check();
    const group = page.getByRole("group", { name: label });
    await group.getByText("0 / 30,000").waitFor();
    // The server would see only a body that is too large.
    await group.getByRole("textbox").fill("가".repeat(100_000));
    await page.reload();
    await group.locator(".over").getByText("100,000 / 30,000").waitFor();
    await page.locator("form .primary").click();
    await alerted(page, refusal);
    await group.getByRole("textbox").fill("🙂".repeat(30_000));
    await group.getByText("30,000 / 30,000").waitFor();
    await page.locator("form .primary").click();
    await page.locator(".composer").waitFor();
  }
});

test("the Korean page refuses forms and files in Korean", async () => {
  const { page, name } = await rig.join(KOREAN);
  await page.getByLabel("질문 수").fill("21");
  await button(page, "시작").click();
  await alerted(page, "질문 수에는 1부터 20까지의 정수를 넣으세요.");
  await page.getByLabel("직접 입력").check();
  await page.getByRole("textbox", { name: "주제" }).fill("  ");
  await button(page, "시작").click();
  await alerted(page, "주제에 내용이 없습니다.");
  await page.getByLabel("이력서와 직무").check();
  await page.locator("[type=file]").first().setInputFiles("tests/server/documents/data/libreoffice-password.pdf");
  await alerted(page, "암호가 걸린 PDF 파일입니다. 암호 없이 다시 저장하거나 내용을 직접 붙여 넣으세요.");

  await link(page, "계정").click();
  await page.getByLabel("현재 비밀번호").fill("wrong horse");
  await page.getByLabel("새 비밀번호").fill("battery staple");
  await button(page, "비밀번호 변경").click();
  await alerted(page, "현재 비밀번호가 틀렸습니다.");
  await page.goto(`/#/interviews/${crypto.randomUUID()}`);
  await see(page, "없거나 삭제된 면접입니다.");

  const guest = await rig.open(await rig.server.run("admin", "invite"), KOREAN);
  for (const [typedName, password, refusal] of [
    ["", "", "이름에 내용이 없습니다."],
    ["지수", "short", "비밀번호는 8자 이상 256자 이하여야 합니다."],
    [name, "battery staple", "다른 회원이 쓰는 이름입니다. 다른 이름을 고르거나, 본인이라면 로그인하세요."],
  ]) {
    await guest.getByLabel("이름").fill(typedName);
    await guest.getByLabel("비밀번호").fill(password);
    await button(guest, "가입").click();
    await alerted(guest, refusal);
  }
});

test("a failed answer is explained in Korean, also after a reload, or else by its stored text", async () => {
  const { page } = await rig.join(KOREAN);
  await button(page, "시작").click();
  rig.model.status = 401;
  await send(page, "답변");
  await alerted(page, "모델 제공 업체가 이 서버의 키를 거부했습니다.");
  await page.reload();
  await alerted(page, "모델 제공 업체가 이 서버의 키를 거부했습니다.");

  await page.route("**/report?*", async (route) => {
    const report = await (await route.fetch()).json();
    report.interview.turns[0].error_reason = null;
    await route.fulfill({ json: report });
  });
  await page.reload();
  await alerted(page, "The model's provider did not accept this server's key.");
});

test("an unknown reason shows its detail, and a parameter stays text", async () => {
  const { page } = await rig.join(KOREAN);
  const topics = "`a` <b>b</b> {field} $&";
  for (const [reply, shown] of /** @type {[object, string][]} */ ([
    [{ json: { reason: "constructor", params: {}, detail: "A newer reason." } }, "A newer reason."],
    [{ json: { reason: "too_long", params: { field: "text" }, detail: "Other parameters." } }, "Other parameters."],
    [{ json: { reason: "unknown_topic", params: { field: "topic", topics } } }, `주제는 다음 중 하나여야 합니다: ${topics}`],
    [{ contentType: "text/html", body: "<h1>A proxy's page</h1>" }, "서버가 HTTP 400 오류로 응답했습니다."],
  ])) {
    await page.route("**/v1/interviews", (route) => route.fulfill({ status: 400, ...reply }), { times: 1 });
    await button(page, "시작").click();
    await alerted(page, shown);
    assert.equal(await page.locator("[role=alert] p *").count(), 0);
  }
});
