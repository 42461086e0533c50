import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** An OpenAI-compatible transcription server, which hears each piece as its number. */
export class Scribe {
  status = 200;
  /** The form of each call that succeeded. @type {FormData[]} */
  forms = [];

  #server = createServer(async (request, response) => {
    const headers = { "Content-Type": String(request.headers["content-type"]) };
    const form = await new Response(new Uint8Array(await buffer(request)), { headers }).formData();
    if (this.status === 200) this.forms.push(form);
    response.writeHead(this.status).end(JSON.stringify({ text: `<b>조각</b> ${this.forms.length}.` }));
  });

  /** Gives the flags that make a server use it. */
  async start() {
    await once(this.#server.listen(0, "127.0.0.1").unref(), "listening");
    const { port } = /** @type {import("node:net").AddressInfo} */ (this.#server.address());
    return ["--speech-url", `http://127.0.0.1:${port}/v1`, "--speech-model", "test"];
  }

  reset() {
    Object.assign(this, { status: 200, forms: [] });
  }
}
