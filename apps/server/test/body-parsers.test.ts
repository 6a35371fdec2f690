import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test } from "vitest";
import { ASK, open, pipeline } from "./support/harness.js";

const files = { "pipelines/refund.yaml": pipeline("refund", [{ ...ASK, when: "metadata.amount > 10" }]) };
const EVENT = '{"pipeline": "refund", "data": {"amount": 500}}';
const FORM = "application/x-www-form-urlencoded";
const CAUSE = { status: 500, text: expect.stringContaining("before any body parser") };

async function inExpress(...handlers) {
  const server = express()
    .use(...handlers)
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

function inFastify(listener, { parses }) {
  const app = fastify();
  if (parses) {
    app.addContentTypeParser(FORM, { parseAs: "string" }, (_, body, done) => done(null, body));
  } else {
    app.removeAllContentTypeParsers();
    app.addContentTypeParser("*", (_request, _body, done) => done(null));
  }
  app.all("/*", (incoming, reply) => {
    reply.hijack();
    listener(incoming.raw, reply.raw);
  });
  onTestFinished(() => app.close());
  return app.listen({ host: "127.0.0.1", port: 0 });
}

async function post(url, body, framing, type = "application/json") {
  const length = framing === "chunked" ? { "transfer-encoding": "chunked" } : { "content-length": body.length };
  const headers = { "content-type": type, origin: new URL(url).origin, ...length };
  const [response] = await once(request(url, { method: "POST", headers, agent: false }).end(body), "response");
  return { status: response.statusCode, text: await text(response) };
}

describe.each(["sized", "chunked"])("a %s body", (framing) => {
  test.each([
    ["Express", (listener) => inExpress(express.json(), express.urlencoded(), listener)],
    ["Fastify", (listener) => inFastify(listener, { parses: true })],
  ])("that %s has read is refused, by the API and by forms", async (_, mount) => {
    const { server, engine, logged } = await open({ files });
    const url = await mount(getRequestListener(server.fetch));
    expect(await post(`${url}/pipelines/refund/run`, EVENT, framing)).toEqual(CAUSE);
    expect(await post(`${url}/webhook?source=generic`, EVENT, framing)).toEqual(CAUSE);
    expect(await post(`${url}/ui/pipelines/refund/run`, "summary=x", framing, FORM)).toEqual(CAUSE);
    expect(await engine.listRuns()).toEqual([]);
    expect(logged).toContainEqual(CAUSE.text);
  });

  test.each([
    ["Express", (listener) => inExpress(listener, express.json())],
    ["Fastify", (listener) => inFastify(listener, { parses: false })],
  ])("that %s has left alone is read, and so is an empty one", async (_, mount) => {
    const { server, engine } = await open({ files });
    const url = `${await mount(getRequestListener(server.fetch))}/pipelines/refund/run`;
    const { run_id } = JSON.parse((await post(url, EVENT, framing)).text);
    expect((await engine.getRun(run_id)).normalised_context.metadata).toEqual({ amount: 500 });
    expect((await post(url, "", framing)).status).toBe(202);
  });

  test("that was read is refused also without Node's request", async () => {
    const { server } = await open({ files });
    const listener = getRequestListener((incoming) => server.fetch(incoming));
    expect(await post(`${await inExpress(express.json(), listener)}/pipelines/refund/run`, EVENT, framing)).toEqual(
      CAUSE,
    );
  });
});

test("a body that a fetch-style application has read is refused", async () => {
  const { server } = await open({ files });
  const app = new Hono().all("*", async (c) => (await c.req.json()) && server.fetch(c.req.raw));
  const response = await app.request("/pipelines/refund/run", { method: "POST", body: EVENT });
  expect({ status: response.status, text: await response.text() }).toEqual(CAUSE);
});

test("numeric keys and labels keep their digits, so that another event is no duplicate", async () => {
  const { engine, post: send } = await open({ files });
  for (const id of ["8202522731445525543", "8202522731445525544"]) {
    const event = `{"pipeline": "refund", "idempotency_key": ${id}, "labels": {"id": ${id}}, "data": {"amount": 50}}`;
    const { body } = await send("/webhook?source=generic", event);
    expect(body.status).toBe("accepted");
    expect((await engine.getRun(body.run_id)).normalised_context).toMatchObject({ fingerprint: id, labels: { id } });
  }
});
