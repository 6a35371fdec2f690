import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A job service, for tests. Its jobs run until they are cancelled. */
export async function startFakeService({ token }) {
  const jobs = new Map();
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = JSON.parse((await text(request)) || "{}");
    if (headers.authorization !== `Bearer ${token}`) response.statusCode = 401;
    else if (method === "PUT") jobs.set(url, body);
    else if (method !== "DELETE" || !jobs.delete(url)) response.statusCode = 404;
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Those that are running, by path. */
    jobs,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
