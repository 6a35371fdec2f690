/** Sends a handler what a browser would, and keeps its cookies. */
export function visitor(server, { base = "http://localhost", peer, headers: always = {}, cookies = new Map() } = {}) {
  async function send(method, path, body, headers) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const request = new Request(base + path, { method, body, headers: { cookie, ...always, ...headers } });
    const reply = await server.fetch(request, peer && { incoming: { socket: { remoteAddress: peer } } });
    for (const line of reply.headers.getSetCookie()) {
      const [name, value] = line.split(";")[0].split("=");
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return reply;
  }
  return {
    cookies,
    send,
    get: (path) => send("GET", path),
    post: (path, fields = {}) => send("POST", path, new URLSearchParams(fields), { "sec-fetch-site": "same-origin" }),
    /** The name and role in the pages' header, or undefined if the pages are closed to them. */
    async who() {
      const reply = await send("GET", "/ui/approvals");
      return reply.ok ? /([^>\s]+ · (viewer|approver|admin))\s*</.exec(await reply.text())?.[1] : undefined;
    },
  };
}
