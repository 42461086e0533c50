import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A port that a server can listen on, and that the kernel hands to nobody else until this process ends.
 * Node cannot bind without listening, so a connection that it has accepted holds the port.
 */
export async function reservePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  connect(port, "127.0.0.1").unref();
  const [holder] = await once(server, "connection");
  holder.unref();
  server.close();
  return port;
}
