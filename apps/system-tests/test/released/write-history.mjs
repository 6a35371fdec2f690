// Writes a release's history into a new folder: node write-history.mjs ../fixtures/released/VERSION
// For its postgres.sql, `stepgate db copy` a copy of runs.db, then `pg_dump -n stepgate --inserts -O -x`, less psql's \ lines.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { openEngine, readHistory } from "./history.mjs";

const CENTURY = 100 * 365 * 86_400;
const call = (name, path = name) => ({
  name,
  executor: "webhook",
  executor_config: { url: `\${DESK_URL}/${path}`, parse_json: true },
  prompt_template: '{"service": "{{ labels.service }}"}',
});
const ask = {
  name: "ask",
  executor: "human",
  timeout_seconds: CENTURY,
  prompt_template: "Restart {{ labels.service }}?",
};
const act = { ...call("act"), prompt_template: '{"ticket": "{{ steps.open.ticket }}"}' };
const pipelines = Object.entries({
  check: { steps: [{ fan_out: { ...call("each"), over: "{{ ['a', 'b'] }}" } }] },
  restart: { concurrency_key: "{{ labels.service }}", steps: [call("open"), ask, act] },
  parent: { steps: [{ name: "child", executor: "pipeline", executor_config: { pipeline: "restart" } }, call("done")] },
  slow: { steps: [call("open"), call("hang")] },
}).map(([name, pipeline]) => ({ name, stage: "production", ...pipeline }));

const desk = createServer((request, response) =>
  request.url === "/hang" ? desk.emit("hanging") : response.end('{"ticket": "T-1 ✓"}'),
);
await once(desk.listen(0, "127.0.0.1"), "listening");
const folder = resolve(process.argv[2]);
mkdirSync(folder);
const open = () =>
  openEngine(`sqlite:///${join(folder, "runs.db")}`, `http://127.0.0.1:${desk.address().port}`, pipelines);
let engine = await open();

const event = (service) => ({ summary: `${service} is slow`, labels: { service } });
async function untilWaiting(pipeline, service, data) {
  const { id } = await engine.start(pipeline, { ...event(service), data });
  await engine.waitForRun(id, { until: "waiting" });
  return id;
}
await engine.giveFeedback((await engine.run("check", event("checked"))).id, { outcome: "correct" });
for (const decision of ["approve", "reject"]) {
  const id = await untilWaiting("restart", decision);
  await engine.signal((await engine.listWaits())[0].token, { value: { decision }, guest: "ops", via: "test" });
  await engine.waitForRun(id);
}
await engine.cancel(await untilWaiting("restart", "cancelled"));
await untilWaiting("restart", "waiting");
await engine.start("restart", event("waiting"));
// Large enough for its child to share parts of it.
await untilWaiting("parent", "nested", { hosts: Array.from({ length: 200 }, (_, index) => `web-${index}`) });
const [{ id }] = await Promise.all([engine.start("slow", event("cut-off")), once(desk, "hanging")]);
await engine.close({ graceSeconds: 0 });

engine = await open();
await engine.waitForRun(id, { until: "waiting" });
writeFileSync(join(folder, "history.json"), `${JSON.stringify(await readHistory(engine), null, 1)}\n`);
await engine.close();
desk.close().closeAllConnections();
