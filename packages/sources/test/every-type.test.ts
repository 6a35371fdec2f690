import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sources } from "../src/index.js";
import { NO_WINDOW, refusal, SECRET, start, withHeaders } from "./helpers.js";
import { SENDERS } from "./senders.js";

test("the manifest lists each type, and each is tested here", () => {
  const { stepgate } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  expect(stepgate.sources).toEqual(Object.keys(sources));
  expect(SENDERS.map(([name]) => name)).toEqual(Object.keys(sources));
});

const pathsIn = (value) =>
  Object.entries(typeof value === "object" ? value : {}).flatMap(([key, item]) => [
    [key],
    ...pathsIn(item).map((path) => [key, ...path]),
  ]);

function replaced(payload, path, value) {
  const copy = structuredClone(payload);
  path.slice(0, -1).reduce((node, key) => node[key], copy)[path.at(-1)] = value;
  return copy;
}

describe.for(SENDERS)("%s", ([type, { entry, payload, sign }]) => {
  test("a forgery is refused before it is parsed, and starts nothing", async () => {
    const { engine, receive } = await start(entry());
    for (const forged of [
      sign(payload, { secret: "another" }),
      { ...sign(), body: `${sign().body} ` },
      { ...sign(), body: "not JSON" },
      { ...sign(), headers: {} },
    ])
      await expect(receive(forged)).rejects.toMatchObject(refusal("unverified"));
    expect(await engine.listRuns()).toEqual([]);
  });

  test("a replay starts nothing, whatever its unsigned ids say", async () => {
    const { statuses } = await start(entry(), NO_WINDOW);
    const request = sign();
    const ids = { "X-GitHub-Delivery": "d2", "X-Webhook-Id": "d2", "Request-ID": "d2", "X-Delivery": "d2" };
    expect(await statuses(request, request, withHeaders(request, ids))).toEqual([
      "accepted",
      "deduplicated",
      "deduplicated",
    ]);
  });

  test("each secret of a list passes", async () => {
    const { statuses, receive } = await start(entry(["the old one", SECRET]));
    expect(await statuses(sign(), sign(payload, { secret: "the old one" }))).toEqual(["accepted", "deduplicated"]);
    await expect(receive(sign(payload, { secret: "a third" }))).rejects.toMatchObject(refusal("unverified"));
  });

  test.for([[""], [" "], [[SECRET, ""]], [[]]])("the secret %j is refused, and never verifies", async ([secret]) => {
    const { type: _, ...config } = entry(secret);
    expect(sources[type].configSchema.safeParse(config).success).toBe(false);
    const { body, headers } = sign(payload, { secret: secret === " " ? " " : "" });
    const lowerCased = Object.fromEntries(new Headers(headers));
    const source = sources[type].create({ header: "X-Grafana-Alerting-Signature", tolerance_seconds: 300, ...config });
    expect(source.verify(Buffer.from(body), lowerCased)).toBe(false);
  });

  test.for([["${UNSET}"], [["${UNSET}"]]])(
    "with the secret %j unset, it maps but verifies nothing",
    async ([secret]) => {
      const { engine, receive } = await start(entry(secret));
      await expect(receive(sign(payload, { secret: "${UNSET}" }))).rejects.toMatchObject(
        refusal("unverified", "UNSET"),
      );
      expect(await engine.submit(payload, { source: "it", headers: sign().headers })).toMatchObject([
        { status: "accepted" },
      ]);
    },
  );

  test("a signed but malformed body is taken or clearly refused", async () => {
    const { receive } = await start(entry());
    const damaged = fc
      .tuple(fc.constantFrom(...pathsIn(payload)), fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined }))
      .map(([path, value]) => replaced(payload, path, value));
    const bodies = fc.oneof({ weight: 4, arbitrary: damaged }, fc.json(), fc.string(), fc.uint8Array());
    const seen = new Set();
    await fc.assert(
      fc.asyncProperty(bodies, fc.uuid(), async (body, id) => {
        const outcome = await receive(sign(body, { id })).catch((error) => error);
        seen.add(outcome.code ?? "taken");
        // The engine puts these words ahead of an error that the source did not mean to throw.
        expect(outcome.message ?? "").not.toMatch(/cannot read this event|Cannot read prop|is not a function/);
      }),
      { seed: 14, numRuns: 150 },
    );
    expect([...seen].filter((code) => code !== "bad_event").sort()).toEqual(["bad_body", "taken"]);
  });

  test("a malformed signature is refused", async () => {
    const { receive } = await start(entry());
    const name = Object.keys(sign().headers).find((header) => /signature/i.test(header));
    const values = fc.tuple(fc.constantFrom("", "sha256=", "v1=", "v1,"), fc.string({ unit: "binary", maxLength: 70 }));
    await fc.assert(
      fc.asyncProperty(values, (parts) =>
        expect(receive(withHeaders(sign(), { [name]: parts.join("") })))
          .rejects.toMatchObject(refusal("unverified"))
          .then(() => true),
      ),
      { seed: 14, numRuns: 100 },
    );
  });
});
