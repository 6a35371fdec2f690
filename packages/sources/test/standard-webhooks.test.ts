import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { sources } from "../src/index.js";
import { CANCELLING, NO_WINDOW, now, refusal, start, WHSEC, withHeaders } from "./helpers.js";
import { standard_webhooks } from "./senders.js";

const { entry, payload, sign } = standard_webhooks;

function signedByLibrary(id, time, data = payload) {
  const body = JSON.stringify(data);
  const signature = new Webhook(WHSEC).sign(id, new Date(time * 1000), body);
  return { body, headers: { "webhook-id": id, "webhook-timestamp": String(time), "webhook-signature": signature } };
}

test("the standard's vector verifies for five minutes either way", () => {
  onTestFinished(() => void vi.useRealTimers());
  const type = sources.standard_webhooks;
  const source = type.create(type.configSchema.parse({ secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" }));
  const verifyAfter = (seconds) => {
    vi.setSystemTime((1614265330 + seconds) * 1000);
    return source.verify(Buffer.from('{"test": 2432232314}'), {
      "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
      "webhook-timestamp": "1614265330",
      "webhook-signature": "v1a,AAAA v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
    });
  };
  expect([-300, 0, 300].map(verifyAfter)).toEqual([true, true, true]);
  expect(() => verifyAfter(301)).toThrow("301 seconds old");
  expect(() => verifyAfter(-301)).toThrow("301 seconds in the future");
});

test("the library's signature verifies", async () => {
  const { event } = await start(entry());
  const data = { type: "invoice.failed", name: "Zoë 😀" };
  const { summary, labels, metadata } = await event(signedByLibrary("msg_1", now(), data));
  expect({ summary, labels, metadata }).toEqual({
    summary: "invoice.failed",
    labels: { event: "invoice.failed" },
    metadata: data,
  });
});

test("the id names a delivery: a retry is a duplicate, and another id with the same body is not", async () => {
  const { statuses, receive } = await start(entry(), NO_WINDOW);
  expect(
    await statuses(signedByLibrary("a", now() - 60), signedByLibrary("a", now()), signedByLibrary("b", now())),
  ).toEqual(["accepted", "deduplicated", "accepted"]);
  await expect(receive(withHeaders(sign(), { "webhook-id": "c" }))).rejects.toMatchObject(refusal("unverified"));
});

test("the tail of a signed body cannot pass for a whole one", async () => {
  const { receive } = await start(entry());
  const time = now();
  const genuine = sign(`{"note":"x.${time}.type=refund&"}`, { id: "a", time });
  const headers = { "webhook-id": `a.${time}.{"note":"x`, "content-type": "application/x-www-form-urlencoded" };
  await expect(receive({ ...withHeaders(genuine, headers), body: 'type=refund&"}' })).rejects.toMatchObject(
    refusal("unverified", "webhook-id"),
  );
});

test("it takes the mapping keys", async () => {
  const mapping = { fingerprint: "{{ body.data.id }}", resolved_when: 'body.type == "invoice.paid"' };
  const { statuses } = await start({ ...entry(), ...mapping }, CANCELLING);
  expect(await statuses(sign(), sign({ ...payload, type: "invoice.paid" }, { id: "b" }))).toEqual([
    "accepted",
    "cancelled",
  ]);
});

test.for(["whsec_", "whsec_A", "not base64!", "whpk_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"])("%s is no secret", (secret) =>
  expect(start({ type: "standard_webhooks", secret })).rejects.toThrow("not a signing secret"),
);

test.for([null, [], 3])("the signed body %j is no event", async (data) => {
  const { receive } = await start(entry());
  await expect(receive(signedByLibrary("a", now(), data))).rejects.toMatchObject(refusal("bad_event"));
});
