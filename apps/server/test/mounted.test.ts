import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { open, PATIENCE } from "./support/harness.js";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

function installExample() {
  const directory = tempDirectory();
  cpSync(join(PACKAGE, "../../examples/mounted"), directory, { recursive: true });
  for (const name of Object.keys(JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).dependencies)) {
    const link = join(directory, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    // What a clone gives the example, so that it fails here if it would fail there.
    symlinkSync(join(PACKAGE, "../../examples/node_modules", name), link);
  }
  return directory;
}

test("the example serves the API and the pages under /ops, beside its own routes, and then ends by itself", async () => {
  const env = { PORT: "0", SHOP_TOKEN: "shop-token", SUPPORT_TOKEN: "support-token" };
  const app = spawn(process.execPath, ["app.mjs"], {
    cwd: installExample(),
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void app.kill("SIGKILL"));
  const [url] = /http:\S+\/ops/.exec(String(await once(app.stdout, "data")));
  const call = async (path, token, body) => {
    const init = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}` } };
    return (await fetch(url + path, { ...init, body: body && JSON.stringify(body) })).json();
  };

  const event = { event: "refund.requested", data: { order: 1042 } };
  const { run_id } = await call("/webhook?source=generic", "shop-token", event);
  const approvals = async () => (await call("/approvals", "support-token")).approvals;
  await expect.poll(approvals, PATIENCE).toMatchObject([{ message: "Refund order 1042?" }]);
  await call(`/approvals/${(await approvals())[0].token}/approve`, "support-token", {});
  await expect.poll(() => call(`/runs/${run_id}`, "support-token"), PATIENCE).toMatchObject({ status: "completed" });

  const page = await fetch(url);
  expect([new URL(page.url).pathname, page.headers.get("content-type")]).toEqual([
    expect.stringMatching(/^\/ops\/ui\//),
    expect.stringContaining("text/html"),
  ]);
  expect(await (await fetch(new URL("/runs", url))).text()).toBe("The shop is open.\n");
  app.kill("SIGTERM");
  expect(await once(app, "exit")).toEqual([0, null]);
});

test("a mounted handler has no routes outside its prefix, and refuses one that is a pattern", async () => {
  const { get } = await open({ basePath: "/ops/" });
  expect([(await get("/ops/health")).status, (await get("/health")).status]).toEqual([200, 404]);
  expect((await get("/ops/openapi.json")).body.servers).toEqual([{ url: "/ops" }]);
  for (const basePath of ["ops", "/:team", "//other.example"])
    await expect(open({ basePath })).rejects.toThrow("basePath");
});
