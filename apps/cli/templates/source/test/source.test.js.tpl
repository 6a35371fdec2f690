import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { checkSourceConformance } from "@stepgate/core/testing";
import { sources } from "../dist/index.js";

const type = sources["__NAME__"];
const config = { secret: "for-this-test" };
const body = readFileSync(new URL("../event.json", import.meta.url), "utf8");
const signature = `sha256=${createHmac("sha256", config.secret).update(body).digest("hex")}`;

test("makes an event of the sample", async () => {
  const { events } = await type.create(config).read({ body: JSON.parse(body), headers: {} });
  assert.deepEqual(events, [
    { summary: "Disk full", labels: { service: "checkout" }, fingerprint: "inc-7", resolved: false },
  ]);
});

test("keeps the source contract", () =>
  checkSourceConformance({
    type,
    config,
    otherConfig: { secret: "another" },
    request: { body, headers: { "X-Signature": signature } },
  }));
