import { once } from "node:events";
import { readFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

/** A loopback WebSocket server for one test. `accept` gets each client, and gives the handler of its requests. */
export async function startFrameServer(accept, options = {}) {
  const wss = new WebSocketServer({ host: "127.0.0.1", port: 0, ...options });
  const server = { url: "", requests: [], connections: 0, open: () => wss.clients.size, stop };
  function stop() {
    for (const ws of wss.clients) ws.terminate();
    return new Promise((resolve) => wss.close(resolve));
  }
  wss.on("connection", (ws) => {
    const send = (frame) =>
      frame.type === "ws-close" ? ws.close(frame.code, frame.reason) : ws.send(JSON.stringify(frame));
    const handle = accept({ ws, send, number: server.connections++ });
    ws.on("error", () => {});
    ws.on("message", (data) => {
      const request = JSON.parse(data.toString());
      server.requests.push(request);
      handle?.(request);
    });
  });
  await once(wss, "listening");
  onTestFinished(stop);
  server.url = `ws://127.0.0.1:${wss.address().port}/rpc`;
  return server;
}

/** A recording, as the list of `{dir, frame}` entries of each of its connections. */
export function readRecording(file) {
  const connections = [];
  for (const line of readFileSync(file, "utf8").trim().split("\n")) {
    const entry = JSON.parse(line);
    if (entry.frame.event?.endsWith("challenge")) connections.push([]);
    connections.at(-1).push(entry);
  }
  return connections;
}

/** Plays the server's side of each connection in turn. A request out of order ends the connection. */
export function startReplay(connections) {
  return startFrameServer(({ ws, send, number }) => {
    const left = [...(connections[number] ?? [])];
    const ids = new Map();
    const play = () => {
      while (left[0]?.dir === "in") {
        const { frame } = left.shift();
        send({ ...frame, id: ids.get(frame.id) });
      }
    };
    if (left.length === 0) ws.close(4000, "not a recorded connection");
    play();
    return ({ id, method }) => {
      const expected = left.shift()?.frame;
      if (expected?.method !== method) return ws.close(4000, `${method} is not the recorded request`);
      ids.set(expected.id, id);
      return play();
    };
  });
}

/**
 * Runs a step and gathers all that an engine would see of it. `done` never rejects.
 * The caller passes core's `runStep`, because core depends on this package.
 */
export function observeStep(runStep, executor, step, options = {}) {
  const controller = new AbortController();
  const seen = { trace: [], report: {}, usage: { input_tokens: 0, output_tokens: 0 }, warnings: [] };
  const ignore = () => {};
  const done = runStep(executor, step, {
    signal: controller.signal,
    logger: { debug: ignore, info: ignore, error: ignore, warn: (message) => seen.warnings.push(message) },
    onTrace: (event) => seen.trace.push(event),
    onReport: ({ usage, ...rest }) => {
      Object.assign(seen.report, rest);
      for (const key of Object.keys(seen.usage)) seen.usage[key] += usage?.[key] ?? 0;
    },
    ...options,
  }).then(
    (output) => ({ ...seen, output }),
    (error) => ({ ...seen, error }),
  );
  return { ...seen, done, cancel: () => controller.abort() };
}

/** Ways in which a server can break a connection, with the error that each must give. */
export const FAULTS = {
  "text that is not JSON": { code: "bad_frame", commit: (ws) => ws.send("<html>Bad gateway</html>") },
  "JSON that is not a frame": { code: "bad_frame", commit: (ws) => ws.send("null") },
  "binary noise": { code: "bad_frame", commit: (ws) => ws.send(Buffer.from([0xff, 0, 0xfe])) },
  "a close": { code: "connection_lost", commit: (ws) => ws.close(1011, "crashed") },
  "a reset": { code: "connection_lost", commit: (ws) => ws.terminate() },
  "an oversized frame": { code: "limit", commit: (ws) => ws.send("x".repeat(25 * 1024 * 1024 + 1)) },
};

/** For `expect.poll`, on a machine that may be busy. */
export const PATIENTLY = { timeout: 30_000, interval: 10 };
