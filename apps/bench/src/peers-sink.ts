// The HTTP server of W2, in a process of its own. Asked anything, it tells what it got since it was last asked.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface SinkReport {
  readonly url: string;
  /** How often each request came, by its method, path and body. */
  readonly requests: Record<string, number>;
}

let requests: SinkReport["requests"] = {};
const server = createServer((request, response) => {
  let key = `${request.method} ${request.url} `;
  request.on("data", (chunk: Buffer) => {
    key += chunk;
  });
  request.on("end", () => {
    requests[key] = (requests[key] ?? 0) + 1;
    response.setHeader("content-type", "application/json").end('{"ok":true}');
  });
});
// A contender waits while the others race, and should find its connections still open.
server.keepAliveTimeout = 600_000;
process.on("disconnect", () => process.exit());
await once(server.listen(0, "127.0.0.1"), "listening");
process.on("message", () => {
  const report: SinkReport = { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
  requests = {};
  process.send?.(report);
});
