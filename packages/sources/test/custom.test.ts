import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CANCELLING, hmac, NO_WINDOW, refusal, SECRET, start, withHeaders } from "./helpers.js";

const json = (data, headers = {}) => ({ body: JSON.stringify(data), headers });
const custom = (keys, options) => start({ type: "custom", ...keys }, options);
const TOKEN = { token: SECRET, header: "X-Token" };

describe("checks", () => {
  const login = (text) => ({ Authorization: `Basic ${btoa(text)}` });
  test.for([
    [{ hmac_sha256: SECRET, header: "X-Sig" }, { "X-Sig": hmac("{}").toUpperCase() }, { "X-Sig": hmac("{ }") }],
    [{ hmac_sha256: SECRET, header: "X-Sig", prefix: "s=" }, { "X-Sig": `s=${hmac("{}")}` }, { "X-Sig": hmac("{}") }],
    [
      { hmac_sha256: SECRET, header: "X-Sig", encoding: "base64" },
      { "X-Sig": hmac("{}", SECRET, "base64") },
      { "X-Sig": hmac("{}") },
    ],
    [TOKEN, { "X-Token": SECRET }, { "X-Token": `${SECRET}x` }],
    [
      { token: ["a", "b"], header: "Authorization", prefix: "Key " },
      { Authorization: "Key b" },
      { Authorization: "b" },
    ],
    [{ basic: { username: "ops", password: "a:b" } }, login("ops:a:b"), login("dev:a:b")],
    [{ basic: { username: "ops", password: ["a", "b"] } }, login("ops:b"), login("ops:")],
  ])("%j", async ([verify, right, wrong]) => {
    const { receive, statuses } = await custom({ verify });
    for (const headers of [wrong, {}])
      await expect(receive(json({}, headers))).rejects.toMatchObject(refusal("unverified"));
    expect(await statuses(json({}, right))).toEqual(["accepted"]);
  });

  test("with none, the source has no verify", async () => {
    const { engine } = await custom({});
    expect(engine.listSources()).toContainEqual({ name: "it", type: "custom", verifies: false, problem: null });
  });

  test("under a token, the same body is a duplicate only inside the window", async () => {
    const request = json({ items: ["disk", "cpu"] }, { "X-Token": SECRET });
    const keys = { verify: TOKEN, each: "body.items" };
    expect(await (await custom(keys)).statuses(request, request)).toEqual([
      "accepted",
      "accepted",
      "deduplicated",
      "deduplicated",
    ]);
    expect(await (await custom(keys, NO_WINDOW)).statuses(request, request)).toEqual(Array(4).fill("accepted"));
  });

  test("under a signature, a new key in a header does not get a replay in", async () => {
    const verify = { hmac_sha256: SECRET, header: "X-Sig" };
    const { statuses } = await custom({ verify, idempotency_key: "{{ headers['x-id'] }}" });
    const request = (id) => json({}, { "X-Sig": hmac("{}"), "X-Id": id });
    expect(await statuses(request("1"), request("2"))).toEqual(["accepted", "deduplicated"]);
  });

  test("templates cannot read credentials", async () => {
    const { event } = await custom({ verify: TOKEN, summary: "{{ headers | list | join }}" });
    const headers = { "X-Token": SECRET, Authorization: "a", Cookie: "b", "X-Id": "1" };
    expect((await event(json({}, headers))).summary).toBe("x-id");
  });
});

describe("mapping", () => {
  test("data is not rendered", async () => {
    const keys = { summary: "{{ body.a }}", labels: { a: "<{{ body.a }}>" }, fingerprint: "{{ body.a }}" };
    const { event } = await custom(keys, { env: { NAME: "expanded" } });
    const a = "{{ 6 * 7 }} ${NAME}";
    expect(await event(json({ a }))).toMatchObject({ summary: a, labels: { a: `<${a}>` }, fingerprint: a });
  });

  test("a field that needs a missing value is left out", async () => {
    const labels = {
      half: "web-{{ body.no }}",
      deep: "{{ body.no.x }}",
      none: "{{ body.none }}",
      on: "{{ body.on }}",
      n: "{{ body.n }}",
    };
    const { event } = await custom({ labels, severity: "{{ body.no }}" });
    const got = await event(json({ none: null, on: false, n: 0 }));
    expect([got.labels, got.severity]).toEqual([{ on: "false", n: "0" }, null]);
  });

  test("a form's fields are the body", async () => {
    const { event } = await custom({ summary: "{{ body.title }}" });
    const request = {
      body: "title=Disk+full&host=db%2D1",
      headers: { "Content-Type": "application/x-www-form-urlencoded" },
    };
    expect(await event(request)).toMatchObject({ summary: "Disk full", metadata: { host: "db-1" } });
  });

  test.for(["fingerprint", "idempotency_key"])("a %s without its value refuses the request", async (key) => {
    for (const template of ["{{ body.id }}", "a-{{ body.id }}", "{{ body.id | upper }}", "{{ body.id.x }}"]) {
      const { receive } = await custom({ [key]: template });
      for (const body of [{}, { id: null }])
        await expect(receive(json(body))).rejects.toMatchObject(
          refusal("bad_event", `"${key}" does not fit this request. ${template}`),
        );
    }
    const { receive, event } = await custom({ [key]: "{{ body.id }}" });
    for (const id of ["", " ", {}, []])
      await expect(receive(json({ id }))).rejects.toMatchObject(refusal("bad_event", key));
    expect((await event(json({ id: 0 }))).fingerprint).toBe("0");
  });

  test("with an empty default, events without an id have no fingerprint", async () => {
    const { statuses } = await custom({ fingerprint: '{{ body.id | default("", true) }}' });
    expect(await statuses(json({}), json({ id: null }), json({ id: "" }))).toEqual(Array(3).fill("accepted"));
  });

  test("resolved_when refuses a missing value, unless it is guarded or not needed", async () => {
    const { receive } = await custom({ resolved_when: 'body.state != "bad"' });
    await expect(receive(json({}))).rejects.toMatchObject(refusal("bad_event", 'It reads "state", which is missing'));
    const guarded = await custom({ resolved_when: 'body.state is defined and body.state == "ok"' });
    expect(await guarded.statuses(json({}), json({ state: "ok" }))).toEqual(["accepted", "ignored"]);
    const either = await custom({ resolved_when: "body.closed or body.muted" });
    expect(await either.statuses(json({ muted: true }))).toEqual(["ignored"]);
  });

  test("each makes an event of each item", async () => {
    const { receive, eventOf } = await custom({ each: "body.items", summary: "{{ body.region }}/{{ item.id }}" });
    const body = { region: "eu", items: [{ id: 1 }, { id: 2 }] };
    const events = await Promise.all((await receive(json(body))).map(eventOf));
    expect(events.map(({ summary, metadata }) => [summary, metadata])).toEqual([
      ["eu/1", { ...body, item: { id: 1 } }],
      ["eu/2", { ...body, item: { id: 2 } }],
    ]);
  });

  test("each takes a body that is a list, and starts nothing if an item is refused", async () => {
    const { receive, engine, event } = await custom({ each: "{{ body }}", fingerprint: "{{ item.id }}" });
    for (const [body, why] of [
      [[{ id: 1 }, {}], "Item 2"],
      [{ id: 1 }, "not a list"],
      [Array(10_001).fill(0), "at most 10000"],
    ])
      await expect(receive(json(body))).rejects.toMatchObject(refusal("bad_event", why));
    expect(await receive(json([]))).toMatchObject([{ status: "ignored", reason: expect.stringContaining("empty") }]);
    expect(await engine.listRuns()).toEqual([]);
    expect((await event(json([{ id: 1 }]))).metadata).toEqual({ item: { id: 1 } });
  });

  test("a body with very many fields is not copied for very many items", async () => {
    const { receive } = await custom({ each: "body.items" });
    const body = { ...Array(99_999).fill(0), items: Array(5000).fill(0) };
    await expect(receive(json(body))).rejects.toMatchObject(refusal("bad_event", "at most 10 at once"));
  });
});

test.for([
  [{ summary: "{{ body.a | uper }}" }, "uper"],
  [{ labels: { a: "{{ boddy.a }}" } }, 'Did you mean "body"?'],
  [{ summary: "{{ title }}" }, 'Did you mean "body.title"?'],
  [{ summary: "{{ item.a }}" }, "there is none here"],
  [{ each: "item.list" }, "there is none here"],
  [{ resolved_when: "body.a ==" }, "resolved_when"],
  [{ idempotency_key: "{{ headers['X-Id'] }}" }, "Write headers['x-id']"],
  [{ fingerprint: "body.id" }, "the same for every event"],
  [{ each: "body.items", idempotency_key: "{{ body.id }}" }, "the same for every item"],
  [{ fingerprnt: "{{ body.id }}" }, 'Did you mean "fingerprint"?'],
  [{ secret: "a" }, 'under "verify"'],
  [{ verify: {} }, "exactly one"],
  [{ verify: { ...TOKEN, hmac_sha256: "a" } }, "exactly one"],
  [{ verify: { hmac_sha256: "a" } }, 'needs "header"'],
  [{ verify: { ...TOKEN, encoding: "hex" } }, "no effect with token"],
  [{ verify: { ...TOKEN, header: "X-Token: a" } }, "not a header's name"],
  [{ verify: { ...TOKEN, token: "" } }, "secret is empty"],
  [{ verify: { basic: { username: "a", password: [""] } } }, "secret is empty"],
])("the config %j is refused", ([keys, message]) => expect(custom(keys)).rejects.toThrow(message));

test("the manual's payload and entry for Datadog work together", async () => {
  const manual = readFileSync(new URL("../../../docs/sources.md", import.meta.url), "utf8");
  const [, payload, config] = /### Datadog.*?```text\n(.*?)```.*?```yaml\n(.*?)```/s.exec(manual);
  const options = { ...CANCELLING, env: { DATADOG_WEBHOOK_TOKEN: SECRET } };
  const { statuses, event } = await start(config.replace("  datadog:", "  it:"), options);
  const alert = (ID, ALERT_TRANSITION, ALERT_CYCLE_KEY) => {
    const values = {
      ID,
      ALERT_TRANSITION,
      ALERT_CYCLE_KEY,
      EVENT_TITLE: "Disk full",
      ALERT_TYPE: "error",
      ALERT_ID: "12",
    };
    return withHeaders(
      { body: payload.replace(/\$([A-Z_]+)/g, (_, name) => values[name] ?? "") },
      { "X-Stepgate-Token": SECRET },
    );
  };
  expect(await event(alert(1, "Triggered", "c1"))).toMatchObject({
    summary: "Disk full",
    severity: "error",
    labels: { event: "Triggered", monitor: "12" },
  });
  expect(
    await statuses(
      alert(2, "Re-Triggered", "c1"),
      alert(3, "Triggered", "c2"),
      alert(4, "Recovered", "c1"),
      alert(5, "", ""),
    ),
  ).toEqual(["deduplicated", "accepted", "cancelled", "accepted"]);
});

test("under a token, one body with two kinds of event in a header is two events", async () => {
  const { statuses } = await custom({ verify: TOKEN, labels: { event: "{{ headers['x-event'] }}" } });
  const requests = ["created", "deleted", "deleted"].map((kind) =>
    json({ id: 1 }, { "X-Token": SECRET, "X-Event": kind }),
  );
  expect(await statuses(...requests)).toEqual(["accepted", "accepted", "deduplicated"]);
});

test('resolved_when does not take the text "false" for true', async () => {
  const { receive, statuses } = await custom({ resolved_when: "body.ok" });
  await expect(receive(json({ ok: "false" }))).rejects.toThrow("is text");
  expect(await statuses(json({ ok: false }), json({ ok: true }))).toEqual(["accepted", "ignored"]);
});
