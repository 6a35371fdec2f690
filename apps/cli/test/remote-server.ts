import { readdirSync } from "node:fs";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { expect } from "vitest";
import { BIN, launch, onTerminal, PATIENCE, project } from "./harness.js";

const AUTH = {
  teams: [{ name: "payments", token: "team-secret" }],
  users: ["viewer", "approver", "admin"].map((role) => ({ name: `the-${role}`, role, token: `${role}-secret` })),
};

/** `stepgate serve` behind a proxy that has it under /ops, and a client in an empty folder. */
export async function remote(files: Record<string, string>) {
  const home = project({ "config.yaml": JSON.stringify({ auth: AUTH }), ...files });
  let origin = "";
  const serve = async () => {
    const server = home.start("serve --port 0");
    await expect.poll(() => server.seen.stdout, PATIENCE).toMatch(/listening on http:\S+\n/);
    [origin] = /http:\S+/.exec(server.seen.stdout);
    return server;
  };
  const faults = { losesReplies: false };
  const proxy = await startHttpServer(async ({ method, url, headers: { authorization = "" }, body }, response) => {
    if (!url.startsWith("/ops/")) return response.writeHead(404).end("Not found");
    try {
      const reply = await fetch(origin + url.slice(4), { method, headers: { authorization }, body: body || undefined });
      const text = await reply.text();
      if (faults.losesReplies) return response.destroy();
      response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(text);
    } catch {
      response.destroy();
    }
  });
  const [url, cwd] = [`${proxy.url}/ops`, tempDirectory({})];
  const env = (role: string) => ({ STEPGATE_URL: url, STEPGATE_TOKEN: `${role}-secret` });
  const start = (role: string, line: string, input?: string) =>
    launch(process.execPath, [BIN, ...line.split(" ")], { cwd, env: env(role), input });
  const run = (...args: Parameters<typeof start>) => start(...args).done;
  return {
    ...{ home, url, serve, start, run, faults, requests: proxy.requests },
    server: await serve(),
    json: async (role: string, line: string) => JSON.parse((await run(role, `${line} --json`)).stdout),
    terminal: (role: string, line: string) =>
      onTerminal(`exec '${process.execPath}' '${BIN}' ${line}`, { cwd, env: env(role) }),
    api: async (method: string, path: string, body?: object) => {
      const headers = { authorization: "Bearer admin-secret" };
      return (await fetch(origin + path, { method, headers, body: JSON.stringify(body) })).json();
    },
    leftBehind: () => readdirSync(cwd),
  };
}
