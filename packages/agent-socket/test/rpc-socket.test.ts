import { startHttpServer } from "@stepgate/test-support";
import { FAULTS, PATIENTLY, startFrameServer } from "@stepgate/test-support/fakes/frame-server";
import { expect, it, onTestFinished } from "vitest";
import { RpcSocket } from "../src/index.js";

const never = new AbortController().signal;

async function connect(url, settings = {}) {
  const peer = { label: "the server", section: "executors.x", url };
  const { socket } = await RpcSocket.connect(peer, settings, never, (challenge) => challenge);
  onTestFinished(() => socket.close());
  return socket;
}

function startServer(onRequest, options) {
  return startFrameServer((client) => {
    client.send({ type: "event", event: "challenge", payload: {} });
    return ({ id, method }) => {
      const reply = () => client.send({ type: "res", id, ok: true });
      return method === "connect" ? reply() : onRequest(client.ws, reply);
    };
  }, options);
}

it.each(Object.entries(FAULTS))("gives the frames before %s, and then fails", async (_, { code, commit }) => {
  const server = await startServer((ws, reply) => {
    reply();
    commit(ws);
  });
  const socket = await connect(server.url);
  expect((await socket.request("x", {}, never)).ok).toBe(true);
  await expect(socket.next(never)).rejects.toMatchObject({ code });
  await expect.poll(server.open, PATIENTLY).toBe(0);
});

it("notices a link on which pings get no answer", async () => {
  const server = await startServer(() => {}, { autoPong: false });
  const answer = connect(server.url, { ping_interval_seconds: 0.1 }).then((socket) => socket.request("x", {}, never));
  await expect(answer).rejects.toThrow(/is dead: pings get no answer/);
});

it("waits for a silent server that answers pings", async () => {
  let pings = 0;
  const server = await startServer((ws, reply) => ws.on("ping", () => ++pings === 8 && reply()));
  const socket = await connect(server.url, { ping_interval_seconds: 0.05 });
  expect((await socket.request("x", {}, never)).ok).toBe(true);
});

it("does not resume a socket whose other end has gone quiet", async () => {
  const server = await startServer(() => {}, { autoPong: false });
  expect(await (await connect(server.url)).resume()).toBe(false);
});

it("closes even if the other end does not", async () => {
  const server = await startServer((ws, reply) => {
    reply();
    ws.pause();
  });
  const socket = await connect(server.url);
  await socket.request("x", {}, never);
  await socket.close();
  expect(socket.isOpen).toBe(false);
});

it("says that nothing listens, without the address's secrets", async () => {
  const server = await startServer(() => {});
  await server.stop();
  await expect(connect(`${server.url.replace("//", "//me:secret@")}?key=secret`)).rejects.toMatchObject({
    kind: "retryable",
    message: `Nothing is listening at ${server.url}. Start the server, or correct executors.x.url.`,
  });
});

it("gives up on a server that never speaks", async () => {
  const server = await startFrameServer(() => {});
  await expect(connect(server.url, { connect_timeout_seconds: 0.1 })).rejects.toThrow(/connect_timeout_seconds/);
  await expect.poll(server.open, PATIENTLY).toBe(0);
});

it("explains an address that is no WebSocket", async () => {
  const { url } = await startHttpServer();
  await expect(connect(url.replace("http", "ws"))).rejects.toThrow(/response: 200\. Check executors\.x\.url/);
  await expect(connect(url)).rejects.toMatchObject({ code: "bad_config", kind: "permanent" });
});
