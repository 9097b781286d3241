import { Buffer } from "node:buffer";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Handler } from "./wire.ts";

export interface Listener {
  /** `127.0.0.1:PORT` */
  host: string;
  close(): Promise<void>;
}

/** Serves a handler on a free loopback port. */
export async function listen(handle: Handler): Promise<Listener> {
  // Idle sockets stay open: closing one under a busy client would be a fault that nobody scripted.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    relay(handle, incoming, outgoing).catch(() => incoming.socket.destroy());
  });
  await new Promise<void>((resolve, reject) => server.once("error", reject).listen(0, "127.0.0.1", resolve));
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: (): Promise<void> =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function relay(handle: Handler, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  const chunks: Buffer[] = [];
  for await (const chunk of incoming) chunks.push(chunk);
  const answer = await handle({
    method: incoming.method ?? "GET",
    path: incoming.url ?? "/",
    headers: Object.fromEntries(Object.entries(incoming.headers).map(([name, value]) => [name, String(value)])),
    body: Buffer.concat(chunks),
  });
  if (answer === "dropped") {
    incoming.socket.destroy();
    return;
  }
  outgoing.writeHead(answer.status, { ...answer.headers, "content-length": answer.body.length }).end(answer.body);
}
