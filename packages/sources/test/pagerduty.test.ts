import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CANCELLING, refusal, start } from "./helpers.js";
import { pagerduty, pagerdutyEvent } from "./senders.js";

const signed = (...parts) => pagerduty.sign(pagerdutyEvent(...parts));

// The secret, the body and both signatures are from webhookv3/webhookv3_test.go in github.com/PagerDuty/go-pagerduty
// (Apache-2.0).
test("PagerDuty's own vector verifies, among other signatures too", async () => {
  const { event, receive } = await start(
    pagerduty.entry("lDQHScfUeXUKaQRNF+8XIiDKZ7XX3itBAYzwU0TARw8lJqRnkKl2iB1anSb0Z+IK"),
  );
  const body = readFileSync(new URL("go-pagerduty-body.txt", import.meta.url), "utf8").trim();
  const valid = "v1=0c0b9495b893a39e70d1fea2fe11fbe0a825f88b9f67846f6cc07dd2bc5476cd";
  const mismatch = "v1=7020c8a7ec668a9b7012bc3dd82e483394b038f4230acc6785efbf2a7d8bcaf5";
  const request = (signature) => ({ body, headers: { "X-PagerDuty-Signature": signature } });
  await expect(receive(request(mismatch))).rejects.toMatchObject(refusal("unverified"));
  expect(await event(request(`${mismatch}, ${valid}`))).toMatchObject({
    summary: "A little bump in the road",
    severity: "high",
    fingerprint: "PGR0VU2",
    labels: {
      event: "incident.priority_updated",
      status: "triggered",
      service: "API Service",
      service_id: "PF9KMXH",
      priority: "P1",
    },
    metadata: JSON.parse(body),
  });
});

test("an incident has one run, which only its own resolution cancels", async () => {
  const { statuses } = await start(pagerduty.entry(), CANCELLING);
  expect(
    await statuses(
      signed("e1", "incident.triggered"),
      signed("e2", "incident.acknowledged"),
      signed("e3", "incident.resolved", { id: "Q2" }),
      signed("e4", "incident.resolved"),
    ),
  ).toEqual(["accepted", "deduplicated", "ignored", "cancelled"]);
});

test("a late resolution leaves the run of a later reopening", async () => {
  const { statuses } = await start(pagerduty.entry(), CANCELLING);
  const at = (id, kind, hour) => signed(id, `incident.${kind}`, {}, `2026-03-01T${hour}:00:00Z`);
  expect(await statuses(at("e3", "reopened", 12), at("e2", "resolved", 11), at("e4", "resolved", 13))).toEqual([
    "accepted",
    "ignored",
    "cancelled",
  ]);
});

test("a change to a resolved incident starts nothing", async () => {
  const { statuses } = await start(pagerduty.entry());
  expect(await statuses(signed("e1", "incident.priority_updated", { status: "resolved" }))).toEqual(["ignored"]);
});

test("each note on an incident is an event of its own", async () => {
  const { statuses, event } = await start(pagerduty.entry(), CANCELLING);
  const note = (id) => signed(id, "incident.annotated", { id, type: "incident_note", incident: { id: "Q1" } });
  expect(await statuses(pagerduty.sign(), note("n1"), note("n2"))).toEqual(Array(3).fill("accepted"));
  expect((await event(note("n3"))).labels).toEqual({ event: "incident.annotated", incident: "Q1" });
});

test("a ping starts nothing, and a v2 webhook is refused", async () => {
  const { statuses, receive } = await start(pagerduty.entry());
  expect(await statuses(signed("e1", "pagey.ping", { type: "ping" }))).toEqual(["ignored"]);
  await expect(receive(pagerduty.sign({ messages: [] }))).rejects.toMatchObject(refusal("bad_event", "v3"));
});
