import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { startNginx } from "./nginx.js";
import { reservePort } from "./ports.js";

export const VIVA = resolve(process.env.CARGO_TARGET_DIR ?? "target", "debug/viva");

/** A `viva serve` with private stores, on any free port. */
export class Server {
  url = "";
  /** The link that signs the owner in. */
  welcome = "";
  dir = mkdtempSync(join(tmpdir(), "viva-browser-"));
  /** Nothing else of the caller's environment, which may name a real database or model. */
  #env = { PATH: process.env.PATH, VIVA_DATA_DIR: join(this.dir, "data"), VIVA_MODELS: this.dir, RUST_LOG: "error" };
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #proxy;
  #address = "";

  /** A restart keeps the address. @param {string[]} flags */
  async start(flags) {
    this.#address ||= `127.0.0.1:${await reservePort()}`;
    const args = ["serve", "--welcome", "--listen", this.#address, "--lease", "3s", "--drain", "0s", ...flags];
    const child = (this.#process = spawn(VIVA, args, { env: this.#env, stdio: ["ignore", "pipe", "inherit"] }));
    for await (const line of createInterface(child.stdout)) {
      if (!line.includes("#sign-in=")) continue;
      this.welcome = line.trim();
      this.url = new URL(this.welcome).origin;
      return;
    }
    throw new Error("the server did not start");
  }

  /** Over HTTPS, with a certificate that nobody trusts. @param {string[]} flags */
  async startBehindNginx(flags) {
    const port = await reservePort();
    await this.start([...flags, "--public-url", `https://127.0.0.1:${port}`]);
    this.#proxy = await startNginx(this.dir, port, this.#address);
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal = "SIGTERM") {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  async remove() {
    if (this.#proxy?.kill()) await once(this.#proxy, "exit");
    await this.stop();
    rmSync(this.dir, { recursive: true });
  }

  /** The output of a command that must succeed. @param {string[]} args */
  async run(...args) {
    return (await promisify(execFile)(VIVA, args, { env: this.#env })).stdout.trim();
  }
}
