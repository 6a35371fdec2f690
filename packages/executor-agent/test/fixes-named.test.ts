import { createServer } from "node:http";
import { PROTOCOLS } from "@stepgate/test-support/fakes/model-server";
import { expect, onTestFinished, test, vi } from "vitest";
import { setUp, TRACKER } from "./helpers.js";

async function website() {
  const server = createServer((_, response) => response.setHeader("content-type", "text/html").end("<html>Hi</html>"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function ask(provider) {
  const main = { api_key: "key", retry_delay_seconds: 0, ...provider };
  const { executor } = await setUp([], { settings: { providers: { main } } });
  return (await executor.openConversation()).send("Hi");
}

test.each(PROTOCOLS)("%s: a base_url that gives a page is named", async (protocol) => {
  await expect(ask({ protocol, base_url: (await website()).url })).rejects.toThrow(/HTML page.*main\.base_url/);
});

test("a proxy that is down is named", async () => {
  const [proxy, { url }] = [await website(), await website()];
  proxy.server.close();
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["no_proxy", "NO_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("http_proxy", proxy.url);
  await expect(ask({ protocol: "openai_chat", base_url: url })).rejects.toThrow(`proxy at ${new URL(proxy.url).host}`);
});

test.each([
  [{ command: "node server.js" }, {}, "put the arguments in args"],
  [{ command: "sleep", args: ["5"], timeout_seconds: 0.05 }, {}, "raise its timeout_seconds"],
  [TRACKER, { tool_approval: { deny: ["t__wipe.all"], otherwise: "allow" } }, /Write "t__wipe_all_\w{6}"/],
])("a mistake about an MCP server names its fix: %#", async (t, agent, fix) => {
  const { executor } = await setUp([], { settings: { mcp_servers: { t } }, agent: { mcp_servers: ["t"], ...agent } });
  await expect(executor.openConversation()).rejects.toThrow(fix);
});
