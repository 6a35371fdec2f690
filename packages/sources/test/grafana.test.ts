import { expect, test } from "vitest";
import { CANCELLING, hmac, NO_WINDOW, now, refusal, SECRET, start, withHeaders } from "./helpers.js";
import { grafana, grafanaAlert } from "./senders.js";

const { entry, payload, sign } = grafana;
const group = (...alerts) => ({ ...payload, alerts });

test("an event has the body, Alertmanager's fields and its own alert", async () => {
  const { receive, eventOf } = await start({ ...entry(), strategy: "each" });
  const [, second] = await receive(sign(group(grafanaAlert("db-1"), grafanaAlert("db-2", { values: { A: 99 } }))));
  expect(await eventOf(second)).toMatchObject({
    summary: "DiskFull",
    severity: "critical",
    labels: { event: "firing", host: "db-2" },
    metadata: { orgId: 1, alert_count: 2, alert: { values: { A: 99 } } },
  });
});

test("a reminder with the same body is no replay, so the group's next alert runs", async () => {
  const { statuses } = await start(entry());
  const [body, time] = [group(grafanaAlert("db-1"), grafanaAlert("db-2")), now()];
  const first = sign(body, { time: time - 60 });
  expect(await statuses(first, first, sign(body, { time }))).toEqual(["accepted", "deduplicated", "accepted"]);
});

test("two groups in one second are two deliveries", async () => {
  const { statuses } = await start(entry());
  const time = now();
  const requests = ["db-1", "db-2"].map((host) => sign(group(grafanaAlert(host)), { time }));
  expect(await statuses(...requests)).toEqual(["accepted", "accepted"]);
});

test("a timestamp must be recent, signed and present", async () => {
  const { receive } = await start({ ...entry(), tolerance_seconds: 100 });
  for (const [request, why] of [
    [sign(payload, { time: now() - 200 }), "seconds old"],
    [sign(payload, { time: now() + 200 }), "in the future"],
    [sign(payload, { time: "soon" }), "Unix seconds"],
    [withHeaders(sign(payload, { time: now() - 200 }), { "X-Time": String(now()) }), "same secret"],
    [withHeaders(sign(), { "X-Time": undefined }), "no X-Time header"],
  ])
    await expect(receive(request)).rejects.toMatchObject(refusal("unverified", why));
});

test("with no timestamp, the body alone is signed and names the delivery", async () => {
  const { statuses } = await start({ type: "grafana", secret: SECRET, header: "X-Mine" }, NO_WINDOW);
  const body = JSON.stringify(payload);
  const request = { body, headers: { "X-Mine": hmac(body) } };
  expect(await statuses(request, request)).toEqual(["accepted", "deduplicated"]);
});

test("a resolution cancels its alert's run", async () => {
  const { statuses } = await start(entry(), CANCELLING);
  const resolved = (host) => sign(group(grafanaAlert(host, { status: "resolved" })));
  expect(await statuses(sign(), resolved("db-2"), resolved("db-1"))).toEqual(["accepted", "ignored", "cancelled"]);
});

test("the contact point's test starts nothing, but a rule of that name does", async () => {
  const { statuses } = await start(entry());
  const named = (instance) => sign(group(grafanaAlert("a", { labels: { alertname: "TestAlert", instance } })));
  expect(await statuses(named("Grafana"), named("db-1"))).toEqual(["ignored", "accepted"]);
});

test("with no secret it has no check, and takes no timestamp header", async () => {
  const { engine } = await start({ type: "grafana" });
  expect(engine.listSources()).toContainEqual({ name: "it", type: "grafana", verifies: false, problem: null });
  await expect(start({ type: "grafana", timestamp_header: "X-Time" })).rejects.toThrow('Add "secret"');
});
