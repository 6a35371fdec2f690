import { expect, test } from "vitest";
import { gives, runOnce } from "./support.js";

test("a fan-out's branch records its item, masked and then cut", async () => {
  const secret = "s3cret-value-0123456789";
  const items = ["db-1", { host: "db-2" }, 0, null, `${"x".repeat(190)}${secret}`, `a${"😀".repeat(5000)}`];
  const each = { fan_out: { name: "each", over: "{{ metadata.items }}", when: "item != 0" } };
  const { run } = await runOnce([gives("first", { secret: "${TOKEN}" }), each], {
    env: { TOKEN: secret },
    event: { data: { items } },
  });
  expect(run.steps.map(({ item }) => item)).toEqual([
    ...[undefined, undefined, "db-1", '{"host":"db-2"}', "0", "null"],
    ...[`${"x".repeat(190)}***`, `a${"😀".repeat(99)}…`],
  ]);
});
