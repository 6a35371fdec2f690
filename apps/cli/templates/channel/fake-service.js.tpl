import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A chat with one room, for tests. It keeps each click until that is acknowledged. */
export async function startFakeService({ token, room }) {
  const [messages, clicks] = [new Map(), new Map()];
  const routes = {
    "POST messages"(_, body) {
      const id = randomUUID();
      messages.set(id, body);
      return { id };
    },
    "PUT messages": (id, body) => void messages.set(id, body),
    "GET clicks": () => [...clicks.values()],
    "DELETE clicks": (id) => void clicks.delete(id),
  };
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    const [, , given, kind, id] = request.url.split("/");
    const route = given === room && routes[`${request.method} ${kind}`];
    if (request.headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else if (route) response.end(JSON.stringify(route(id, body)));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const latest = () => [...messages.values()].at(-1);
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The text of the latest message. */
    shown: () => latest()?.text ?? "",
    /** Clicks a button of the latest message. */
    click(button, user) {
      const id = randomUUID();
      clicks.set(id, { id, room, user, button, reference: latest().reference });
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
