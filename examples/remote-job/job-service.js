// Stands in for a service that runs jobs. Each job takes JOB_SECONDS, and then reports to its callback URL.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { PORT = 9100, JOB_SECONDS = 20 } = process.env;
const jobs = new Map();

function start({ key, task, callback_url }) {
  if (!jobs.has(key)) {
    const id = String(jobs.size + 1);
    jobs.set(key, { id, timer: setTimeout(() => report(id, callback_url), JOB_SECONDS * 1000) });
    console.log(`Job ${id} started: ${task}`);
  }
  return { id: jobs.get(key).id };
}

async function report(id, url) {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: '{"exit_code": 0}' };
  const { status } = await fetch(url, request).catch(() => ({ status: 503 }));
  if (status >= 500) setTimeout(() => report(id, url), 1000);
  else console.log(`Job ${id} finished, and Stepgate answered ${status}.`);
}

function cancel(id) {
  clearTimeout([...jobs.values()].find((job) => job.id === id)?.timer);
  console.log(`Job ${id} cancelled.`);
  return {};
}

const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => undefined);
  const id = /^\/jobs\/(\d+)\/cancel$/.exec(request.url)?.[1];
  if (!body || (!id && request.url !== "/jobs")) return response.writeHead(400).end();
  response.end(JSON.stringify(id ? cancel(id) : start(body)));
});
server.listen(PORT, "127.0.0.1", () => console.log(`Listening on http://127.0.0.1:${server.address().port}`));
