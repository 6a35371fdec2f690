import { existsSync, mkdirSync, readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { tempDirectory } from "@stepgate/test-support";
import { INITDB, postgres } from "@stepgate/test-support/harness/postgres";
import { describe, expect, onTestFinished, test } from "vitest";

const version = (description) => `name: p\ndescription: ${description}\nsteps: [{name: ask, executor: human}]\n`;
const eventually = (read) => expect.poll(read, { timeout: 30_000 });

async function replica(url, files = { "p.yaml": version("deployed") }) {
  const directory = tempDirectory(files);
  const warnings = [];
  const engine = await createEngine({
    config: { database: { url }, pipeline_config_dir: directory },
    packageDirectories: [fileURLToPath(new URL("..", import.meta.url))],
    logger: {
      ...console,
      debug: () => {},
      info: () => {},
      warn: (message) => warnings.push(message),
      error: (message) => warnings.push(message),
    },
  });
  onTestFinished(() => engine.close());
  return {
    engine,
    warnings,
    file: join(directory, "p.yaml"),
    loaded: () => engine.listPipelines()[0]?.definition.description,
  };
}

describe.skipIf(!INITDB)("a pipeline that is saved on one replica", () => {
  test("reaches the others and a later one, and so does its deletion", async () => {
    const url = await (await postgres()).createDatabase();
    const [one, two] = [await replica(url), await replica(url)];
    await one.engine.saveFile(one.file, version("first"));
    await eventually(two.loaded).toBe("first");
    await two.engine.saveFile(two.file, version("second"));
    await eventually(one.loaded).toBe("second");
    const later = [await replica(url), await replica(url, {})];
    expect(later.map(({ loaded }) => loaded())).toEqual(["second", "second"]);
    expect(later.map(({ warnings }) => warnings)).toEqual([
      [expect.stringContaining(`${later[0].file} was updated`)],
      [expect.stringContaining(`${later[1].file} was created`)],
    ]);
    await one.engine.saveFile(one.file, null);
    await eventually(() => [two.loaded(), existsSync(two.file)]).toEqual([undefined, false]);
  });

  test("is tried again on a replica that could not copy it", async () => {
    const url = await (await postgres()).createDatabase();
    const [one, two] = [await replica(url), await replica(url, {})];
    mkdirSync(two.file);
    await one.engine.saveFile(one.file, version("first"));
    await eventually(() => two.warnings).toEqual([expect.stringContaining("could not be written")]);
    rmdirSync(two.file);
    await eventually(two.loaded).toBe("first");
  });

  test("does not undo a file that an operator has deployed since", async () => {
    const url = await (await postgres()).createDatabase();
    const one = await replica(url);
    await one.engine.saveFile(one.file, version("written"));
    const newer = await replica(url, { "p.yaml": version("mended") });
    expect([readFileSync(newer.file, "utf8"), newer.warnings]).toEqual([
      version("mended"),
      [expect.stringContaining("is kept")],
    ]);
    await expect(one.engine.saveFile(join(one.file, "../../config.yaml"), "")).rejects.toThrow("not a YAML file in");
  });
});
