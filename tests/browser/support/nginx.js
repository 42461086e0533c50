import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** nginx with the configuration of the docs. @param {string} dir @param {number} port @param {string} upstream Host and port. */
export async function startNginx(dir, port, upstream) {
  const files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost", ...files], { cwd: dir, stdio: "ignore" });
  const documented = readFileSync("docs/operations.md", "utf8").split("```nginx")[1].split("```")[0];
  const site = documented.replace(/127.0.0.1:808\d/g, upstream).replace("listen 443", `listen 127.0.0.1:${port}`).replaceAll("/etc/ssl/viva", dir);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`).join(" ");
  const user = process.getuid?.() === 0 ? `user ${userInfo().username};` : "";
  writeFileSync(join(dir, "nginx.conf"), `${user} daemon off; pid nginx.pid; error_log stderr crit; events {} http { access_log off; ${temporary} ${site} }`);
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("nginx", ["-e", "stderr", "-p", dir, "-c", "nginx.conf"], { env, stdio: "inherit" });
  // It writes this once it listens.
  while (!existsSync(join(dir, "nginx.pid"))) {
    if (child.exitCode !== null) throw new Error("nginx did not start");
    await sleep(20);
  }
  return child;
}
