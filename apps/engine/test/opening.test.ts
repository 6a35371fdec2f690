import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { StepgateError } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test, vi } from "vitest";
import { createEngine } from "../src/index.js";
import { openSqliteBackend } from "../src/internal.js";
import { eventually, pipeline, Scripted, setUp } from "./support.js";

test("a database that could not be opened is tried again at the next call", async () => {
  const directory = tempDirectory({ data: "A file where the folder should be" });
  const config = { database: { url: `sqlite:///${join(directory, "data/runs.db")}` } };
  const { engine } = await setUp(pipeline(["a"]), { config, runs: "own" });
  await expect(engine.run("main")).rejects.toMatchObject({ code: "database" });
  rmSync(join(directory, "data"));
  expect((await engine.run("main")).status).toBe("completed");
});

test("an engine that fails as it starts lets go of its database", async () => {
  const backend = await openSqliteBackend(":memory:");
  const close = vi.spyOn(backend.journal, "close");
  backend.journal.workload = () => Promise.reject(new StepgateError("It is away.", { code: "database" }));
  await expect(setUp([], { backend })).rejects.toThrow("It is away.");
  expect(close).toHaveBeenCalledOnce();
});

test("an executor whose files could not be loaded is tried again", async () => {
  const loadFiles = vi.fn().mockRejectedValueOnce(new Error("The share is away.")).mockResolvedValue([]);
  const flaky = Object.assign(new Scripted(), { name: "flaky", loadFiles });
  const { engine } = await setUp([], { executors: [flaky] });
  await expect(engine.getExecutor("flaky")).rejects.toThrow("The share is away.");
  await eventually(() => engine.getExecutor("flaky").catch(String)).toBe(flaky);
});

test("a reload mends the pipelines of an executor that could not be built at first", async () => {
  const directory = tempDirectory({
    "package.json": JSON.stringify({ type: "module", stepgate: { contract: 1, executors: ["late"] } }),
    "config.yaml": "database: {url: 'sqlite::memory:'}",
    "not-yet": "",
    "index.js": `
      import { existsSync } from "node:fs";
      import { BaseExecutor } from "@stepgate/core";
      import { z } from "zod";
      export default class extends BaseExecutor {
        name = "late";
        configSchema = z.object({});
        constructor(_, { configDirectory }) {
          super();
          if (existsSync(configDirectory + "/not-yet")) throw new Error("Not yet.");
        }
      }`,
  });
  symlinkSync(fileURLToPath(new URL("../node_modules", import.meta.url)), join(directory, "node_modules"));
  const pipelines = [pipeline([{ name: "a", executor: "late" }])];
  const engine = await createEngine({ config: join(directory, "config.yaml"), pipelines });
  onTestFinished(() => engine.close());
  expect(engine.problems).toMatchObject([{ message: expect.stringContaining("Not yet.") }]);
  rmSync(join(directory, "not-yet"));
  await eventually(() => engine.reload()).toEqual([]);
});
