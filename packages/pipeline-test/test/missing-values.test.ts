import { test } from "vitest";
import { agent, OK, passes } from "./helpers.js";

const remove = (url) => [{ name: "remove", executor: "webhook", executor_config: { url, method: "DELETE" } }];
const ends = (status, data = {}) => ({ event: { data }, steps: { remove: OK }, expect: { status } });

test.each([
  ["${API}/orders/{{ metadata.id }}", "failed", {}],
  ["${API}/orders/{{ metadata.id }}", "failed", { id: "" }],
  ["${API}/orders/{{ metadata.id }}", "completed", { id: 7 }],
  ["https://{{ metadata.id }}/orders", "failed", { id: "example.com" }],
  ["${API}/orders?id={{ metadata.id }}", "completed", {}],
  ["${SEARCH}&id={{ metadata.id }}", "completed", {}],
  ["${ORDERS}{{ metadata.id }}", "completed", { id: 7 }],
  ['{{ "${API}" }}/orders/{{ metadata.id }}', "completed", { id: 7 }],
])("a stand-in for %s has %s with %j, as the real step would", async (url, status, data) => {
  await passes(remove(url), ends(status, data));
});

test("a check's stand-in fails on a missing value too", async () => {
  const check = { type: "webhook", name: "gone", url: "${API}/orders/{{ metadata.id }}" };
  await passes([agent("remove", { deterministic_checks: [check] })], {
    ...ends("escalated"),
    checks: { remove: { gone: true } },
  });
});
