import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** An OpenAI-compatible provider that a test can script and watch. */
export class Model {
  /** Fields that replace the usual verdict's. @type {Record<string, unknown>} */
  verdict = {};
  status = 200;
  /** Whether a call that is held has first streamed the start of its text. */
  begins = false;
  /** The prompt of each call so far. @type {string[]} */
  prompts = [];
  /** Calls wait for this. */
  #gate = Promise.resolve();
  release = () => {};

  #server = createServer(async (request, response) => {
    const { messages } = /** @type {{messages: {content: string}[]}} */ (await json(request));
    this.prompts.push(messages.map(({ content }) => content).join("\n"));
    if (!this.begins) await this.#gate;
    const content = JSON.stringify({
      rank: "B",
      feedback: "Sound, but thin.",
      strengths: ["Names the structure"],
      gaps: ["Says nothing of writes"],
      strong_answer: "It trades slower writes for faster reads.",
      next_question: `Follow-up ${this.prompts.length}?`,
      next_question_hint: "Think of the writes.",
      summary: "A fair start.",
      reply: "Assume **ten million** users.",
      question: `Written ${this.prompts.length}?`,
      ...this.verdict,
    });
    if (this.begins) {
      const event = (/** @type {string} */ text, /** @type {string?} */ stop) => `data: ${JSON.stringify({ choices: [{ delta: { content: text }, finish_reason: stop }] })}\n\n`;
      const split = content.indexOf(messages[1].content.includes('"remark"') ? " **ten" : " but thin");
      response.writeHead(200, { "Content-Type": "text/event-stream" }).write(event(content.slice(0, split), null));
      await this.#gate;
      return void response.end(event(content.slice(split), "stop"));
    }
    response.writeHead(this.status, { "Content-Type": "application/json" });
    response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message: { role: "assistant", content } }] }));
  });

  /** Gives the flags that make a server use it. */
  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    return ["--llm", "openai", "--llm-model", "test", "--llm-url", `http://127.0.0.1:${port}/v1`];
  }

  /** Keeps calls waiting until `release`. */
  hold() {
    this.#gate = new Promise((resolve) => (this.release = resolve));
  }

  reset() {
    this.release();
    Object.assign(this, { verdict: {}, status: 200, begins: false, prompts: [] });
  }

  stop() {
    this.#server.close().closeAllConnections();
  }
}
