import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { Model } from "./model.js";
import { Server } from "./server.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").BrowserContextOptions} Options */

export const PASSWORD = "correct horse";
/** Far above any wait that a working page needs, even on a loaded machine. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** @param {string[]} switches */
export function launch(switches = []) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--disable-gpu", "--disable-quic", "--disable-sync", ...switches];
  // People's browsers have this cache, which keeps a whole page alive behind the Back button.
  return chromium.launch({ executablePath, args, ignoreDefaultArgs: ["--disable-back-forward-cache"] });
}

/**
 * A server, a model and a browser for one file's tests.
 * Every test fails on a script error, a breach of the content policy, or a request to another host.
 */
export class Rig {
  server = new Server();
  model = new Model();
  /** @type {string[]} */
  flags = [];
  /** @type {string[]} */
  #faults = [];
  #members = 0;
  #browser;

  constructor({ offline = false, proxied = false, flags = /** @type {string[]} */ ([]), switches = /** @type {string[]} */ ([]) } = {}) {
    this.#browser = launch(switches);
    before(async () => {
      this.flags = offline ? flags : [...(await this.model.start()), "--llm-workers", "1", ...flags];
      await (proxied ? this.server.startBehindNginx(this.flags) : this.server.start(this.flags));
    });
    afterEach(async () => {
      this.model.reset();
      for (const context of (await this.#browser).contexts()) await context.close();
      assert.deepEqual(this.#faults.splice(0), []);
    });
    after(async () => {
      this.model.stop();
      await Promise.all([this.server.remove(), (await this.#browser).close()]);
    });
  }

  /** Opens an address in a new browser profile. @param {string} url @param {Options} [options] */
  async open(url, options) {
    const context = await (await this.#browser).newContext({ locale: "en-GB", baseURL: this.server.url, ignoreHTTPSErrors: true, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (event) => this.#faults.push(String(event.error().stack)));
    context.on("console", (message) => {
      // The browser logs every refusal and lost connection in these words.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) this.#faults.push(message.text());
    });
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== this.server.url) this.#faults.push(`a request to ${request.url()}`);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  /** A new member's first screen. @param {Options & {tokens?: number}} options */
  async join({ tokens = 20, ...options } = {}) {
    const page = await this.open(await this.server.run("admin", "invite", "--tokens", String(tokens)), options);
    const name = `member ${++this.#members}`;
    await page.locator("[autocomplete=username]").fill(name);
    await page.locator("[type=password]").fill(PASSWORD);
    await page.keyboard.press("Enter");
    await page.locator("[name=questions]").waitFor();
    return { page, name };
  }
}

/** @param {Page} page @param {string} name */
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** @param {Page} page @param {string} name */
export const link = (page, name) => page.getByRole("link", { name, exact: true });

/** @param {Page} page */
export const answerBox = (page) => page.locator(".composer textarea");

/** Waits for text in the screen's main part. @param {Page} page @param {string | RegExp} text */
export const see = (page, text) => page.locator("main").getByText(text).filter({ visible: true }).first().waitFor();

/** @param {Page} page @param {string} name */
export async function signIn(page, name, password = PASSWORD) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

/** @param {Page} page */
export async function signOut(page) {
  await link(page, "Account").click();
  await button(page, "Sign out").click();
  await button(page, "Sign in").waitFor();
}

/** The member whom the page's cookie belongs to. @param {Page} page @returns {Promise<string | undefined>} */
export const cookieHolder = async (page) => (await (await page.request.get("/v1/me")).json()).name;

/** Starts an interview from the first screen. @param {Page} page @param {number} questions */
export async function start(page, questions, topic = "Databases") {
  await page.getByLabel(topic, { exact: true }).check();
  await page.getByLabel("Questions").fill(String(questions));
  await button(page, "Start").click();
  await answerBox(page).waitFor();
}

/** @param {Page} page @param {string} text */
export async function send(page, text) {
  await answerBox(page).fill(text);
  await page.locator(".composer .primary").click();
}

/** Sends an answer, and gives its graded turn. @param {Page} page @param {string} text */
export async function answer(page, text) {
  const turn = page.locator("article").nth(await page.locator("article").count());
  await send(page, text);
  await turn.waitFor();
  return turn;
}

/** @param {string} what @param {() => boolean | Promise<boolean>} condition */
export async function until(what, condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(20);
  }
}
