import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A TCP proxy in front of the server of a loopback URL. Its `url` is that URL, through the proxy. */
export async function startRelay(target) {
  const url = new URL(target);
  const { port } = url;
  const links = new Set();
  const relay = {
    /** While set, new connections are hung up. */
    isDown: false,
    /** Sees what a client sends. `"lose reply"` passes it on and then hangs up, and `"lose request"` only hangs up. */
    onRequest: () => {},
    /** The open connections pass nothing on any more, not even a goodbye. New ones work. */
    stall() {
      for (const link of links) link.isStalled = true;
    },
    hangUp() {
      for (const { client } of links) client.destroy();
    },
  };
  const server = createServer({ allowHalfOpen: true }, (client) => {
    if (relay.isDown) return client.destroy();
    const upstream = connect(Number(port), "127.0.0.1").on("error", () => {});
    const link = { client, isStalled: false, losesReply: false };
    links.add(link);
    client.on("error", () => {}).on("close", () => links.delete(link) && upstream.destroy());
    client.on("end", () => link.isStalled || upstream.end());
    client.on("data", (bytes) => {
      const fate = link.isStalled ? "stall" : relay.onRequest(bytes);
      link.losesReply ||= fate === "lose reply";
      if (fate === "lose request") client.destroy();
      else if (fate !== "stall") upstream.write(bytes);
    });
    upstream.on("data", (bytes) => {
      // A reply ends with ReadyForQuery, by which time the transaction is over.
      if (link.losesReply) bytes.includes("Z\0\0\0\x05") && client.destroy();
      else if (!link.isStalled) client.write(bytes);
    });
    upstream.on("close", () => link.isStalled || client.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    relay.hangUp();
  });
  url.port = server.address().port;
  return Object.assign(relay, { url: url.href });
}
