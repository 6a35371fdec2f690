import { execFile } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startHttpServer, tempDirectory } from "@stepgate/test-support";
import { build } from "esbuild";
import { expect, test } from "vitest";

const HERE = fileURLToPath(new URL("..", import.meta.url));

const PROGRAM = `
import { createEngine } from "@stepgate/engine";
import { WebhookExecutor } from "@stepgate/executor-webhook";

async function main() {
  const listeners = () => JSON.stringify(["SIGINT", "SIGTERM", "SIGHUP", "uncaughtException", "unhandledRejection"].map((name) => process.listenerCount(name)));
  const before = listeners();
  const step = { name: "call", executor: "webhook", executor_config: { url: process.argv[2] }, prompt_template: '{"text": "{{ summary }}"}' };
  const engine = await createEngine({ executors: [new WebhookExecutor()], pipelines: [{ name: "p", steps: [step] }] });
  const run = await engine.run("p", { summary: 'a "quote"\\nand a backslash\\\\' });
  const untouched = listeners() === before;
  await engine.close();
  console.log(run.status, untouched);
}
main();`;

test.each(["esm", "cjs"])(
  "the engine and one executor, bundled as %s, run quietly and let the process end",
  async (format) => {
    const server = await startHttpServer();
    const directory = tempDirectory();
    // A native addon cannot be bundled, so the driver stands beside the bundle.
    mkdirSync(join(directory, "node_modules/@photostructure"), { recursive: true });
    symlinkSync(
      realpathSync(join(HERE, "../engine/node_modules/@photostructure/sqlite")),
      join(directory, "node_modules/@photostructure/sqlite"),
    );
    const outfile = join(directory, format === "esm" ? "bundle.mjs" : "bundle.cjs");
    const banner =
      format === "esm"
        ? {
            js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
          }
        : {};
    await build({
      stdin: { contents: PROGRAM, resolveDir: HERE },
      bundle: true,
      platform: "node",
      format,
      outfile,
      banner,
      logLevel: "error",
    });

    const output = await promisify(execFile)(process.execPath, [outfile, server.url], { cwd: directory });
    expect(output).toEqual({ stdout: "completed true\n", stderr: "" });
    expect(JSON.parse(server.requests[0].body)).toEqual({ text: 'a "quote"\nand a backslash\\' });
  },
);
