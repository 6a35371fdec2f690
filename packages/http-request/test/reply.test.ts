import { setImmediate } from "node:timers/promises";
import { inspect } from "node:util";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { startHttpServer } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { failureOf, Sender, send } from "./send.js";

const answering = (status, body = "", headers = {}) =>
  startHttpServer((_, response) => response.writeHead(status, headers).end(body));

describe("a reply is read", () => {
  const TEXT = "Größe ist ok";
  const utf16 = Buffer.from(`\uFEFF${TEXT}`, "utf16le");

  test.each([
    ["as UTF-8", TEXT, {}],
    ["without its byte order mark", `\uFEFF${TEXT}`, {}],
    ["in Latin-1", Buffer.from(TEXT, "latin1"), { "content-type": 'text/plain; Charset="ISO-8859-1"' }],
    ["in UTF-16, by its mark", utf16, { "content-type": "text/plain; charset=utf-8" }],
    ["as UTF-8 if its charset is unknown", TEXT, { "content-type": "text/plain; charset=none" }],
    ["from gzip", gzipSync(TEXT), { "content-encoding": "GZIP" }],
    ["from deflate", deflateSync(TEXT), { "content-encoding": "deflate" }],
    ["from bare deflate", deflateRawSync(TEXT), { "content-encoding": "deflate" }],
    ["from two layers", brotliCompressSync(gzipSync(TEXT)), { "content-encoding": "gzip, br" }],
    ["from gzip beside identity", gzipSync(TEXT), { "content-encoding": "gzip, identity" }],
    ["as it is if its encoding is no compression", TEXT, { "content-encoding": "utf-8" }],
  ])("%s", async (_, body, headers) => {
    const { url } = await answering(200, body, headers);
    expect((await send({ url })).fields.text).toBe(TEXT);
  });

  test("as empty for HEAD, whatever its headers say", async () => {
    const { url } = await answering(200, "", { "content-encoding": "gzip", "content-length": "99999999" });
    expect((await send({ url, method: "HEAD" })).fields.text).toBe("");
  });

  test("as empty if it claims gzip and has no bytes", async () => {
    const { url } = await answering(200, "", { "content-encoding": "gzip" });
    expect((await send({ url })).fields.text).toBe("");
  });

  test("after an interim one", async () => {
    const { url } = await startHttpServer((_, response) => {
      response.writeEarlyHints({ link: "</a.css>; rel=preload" });
      response.end("ok");
    });
    expect((await send({ url })).raw_response).toEqual({ status_code: 200, body: "ok" });
  });

  test("after a 100 Continue that was not asked for, also on a connection that is used again", async () => {
    const body = "HTTP/1.1 100 Continue\r\n\r\n";
    const sockets = new Set();
    const { url } = await startHttpServer(async (_, response) => {
      sockets.add(response.socket);
      response.writeEarlyHints({ link: "</a.css>; rel=preload" });
      response.writeContinue();
      for (const character of "HTTP/1.1 100 Continue\r\nVia: a\r\n\r\n") {
        response.socket.write(character);
        await setImmediate();
      }
      response.setHeader("content-length", body.length).flushHeaders();
      await setImmediate();
      response.end(body);
    });
    const sender = new Sender();
    for (let count = 0; count < 4; count++) expect((await send({ url }, { sender })).fields.text).toBe(body);
    expect(sockets.size).toBeLessThan(4);
  });

  test("or is reported as damaged, with no retry", async () => {
    const { url } = await answering(200, gzipSync(TEXT).subarray(0, 15), { "content-encoding": "gzip" });
    expect(await failureOf({ url })).toMatchObject({ code: "http_reply", kind: "permanent" });
  });
});

describe("the size limit", () => {
  const capped = () => ({ sender: new Sender({ maxOutputBytes: 1000 }) });
  const TOO_LARGE = { code: "limit", kind: "permanent", message: expect.stringContaining("limits.output_bytes") };

  test("may be reached", async () => {
    const { url } = await answering(200, "x".repeat(1000));
    expect((await send({ url }, capped())).fields.text).toHaveLength(1000);
  });

  test("hangs up on a reply that never ends", async () => {
    let isClosed = false;
    const { url } = await startHttpServer((_, response) => {
      response.on("close", () => {
        isClosed = true;
      });
      response.write("x".repeat(1001));
    });
    expect(await failureOf({ url }, capped())).toMatchObject(TOO_LARGE);
    await expect.poll(() => isClosed, { timeout: 30_000 }).toBe(true);
  });

  test.each([
    ["gzip", gzipSync],
    ["br", brotliCompressSync],
  ])("holds for what %s unpacks to", async (encoding, pack) => {
    const { url } = await answering(200, pack("x".repeat(100_000)), { "content-encoding": encoding });
    expect(await failureOf({ url }, capped())).toMatchObject(TOO_LARGE);
  });

  test("holds for endless gzip that unpacks to nothing", async () => {
    const { url } = await startHttpServer((_, response) => {
      response.writeHead(200, { "content-encoding": "gzip" }).write(Buffer.concat(Array(100).fill(gzipSync(""))));
    });
    expect(await failureOf({ url }, capped())).toMatchObject(TOO_LARGE);
  });

  test("does not hide a status that may be retried", async () => {
    const { url } = await answering(503, "x".repeat(5000));
    const rawResponse = { status_code: 503, body: "x".repeat(500) };
    expect(await failureOf({ url }, capped())).toMatchObject({ code: "http_status", kind: "retryable", rawResponse });
  });
});

describe("a status other than 2xx", () => {
  test.each([
    [304, "permanent"],
    [400, "permanent"],
    [401, "permanent"],
    [404, "permanent"],
    [408, "retryable"],
    [409, "permanent"],
    [429, "retryable"],
    [500, "retryable"],
    [599, "retryable"],
  ])("%d is %s", async (status, kind) => {
    const { url } = await answering(status);
    const message = expect.stringContaining(`POST ${url} answered ${status}`);
    expect(await failureOf({ url })).toMatchObject({ code: "http_status", kind, message });
  });

  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1000000090", date: new Date(1e12).toUTCString() };
  test.each([
    [403, { "retry-after": "7" }, "", 7],
    [403, spent, "", 90],
    [429, spent, "", 90],
    [403, {}, '{"message": "You have exceeded a secondary rate limit."}', 60],
    [403, { ...spent, "x-ratelimit-remaining": "12" }, "", undefined],
    [401, { ...spent, "retry-after": "7" }, "", undefined],
  ])("%d with %j %s is a rate limit of %s s", async (status, headers, body, seconds) => {
    const { kind, retryAfterSeconds, message } = await failureOf({ url: (await answering(status, body, headers)).url });
    expect([kind, retryAfterSeconds]).toEqual([seconds ? "retryable" : "permanent", seconds]);
    expect(message.includes("credentials")).toBe(!seconds);
  });

  test("is not followed if it redirects", async () => {
    const other = await startHttpServer();
    const { url } = await answering(307, "", { location: `${other.url}/private?key=1` });
    const { message, kind } = await failureOf({ url });
    expect([other.requests, kind]).toEqual([[], "permanent"]);
    expect(message).toContain(`Redirects are not followed. Set url to the final address, which is on ${other.url}.`);
  });

  test("quotes a short reply", async () => {
    const { url } = await answering(400, '{\n  "error": "no_text"\n}\n');
    expect((await failureOf({ url })).message).toContain('400 Bad Request: { "error": "no_text" }.');
  });

  test.each([
    (request) => `Cannot POST ${request.url}`,
    () => "No hook T0-HIDDEN",
    () => "Bad key hidden%2Fkey",
    () => "Wrong password: hidden-pw",
    () => "",
  ])("shows no path, query or credentials, even if the reply does: %s", async (reply) => {
    const { url } = await startHttpServer((request, response) => response.writeHead(404).end(reply(request)));
    const error = await failureOf({ url: `${url.replace("//", "//me:hidden-pw@")}/hooks/t0-hidden?key=hidden%2Fkey` });
    expect(inspect([error.stack, error.cause])).not.toMatch(/hidden/i);
  });

  test.each([
    ["120", 120],
    ["0.5", 0.5],
    ["Sun, 06 Nov 1994 08:50:07 GMT", 30],
    ["Sunday, 06-Nov-94 08:50:07 GMT", 30],
    ["Sun Nov  6 08:50:07 1994", 30],
    ["Sun, 06 Nov 1994 08:00:00 GMT", 0],
    ["-5", undefined],
    ["soon", undefined],
  ])("with Retry-After %j asks for %s s, by the server's clock", async (value, seconds) => {
    const { url } = await answering(429, "", { "retry-after": value, date: "Sun, 06 Nov 1994 08:49:37 GMT" });
    expect((await failureOf({ url })).retryAfterSeconds).toBe(seconds);
  });
});
