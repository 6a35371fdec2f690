import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BaseExecutor } from "@stepgate/core";
import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { createEngine } from "../src/index.js";

/** An executor from before `reloadConfig`. */
class Fixed extends BaseExecutor {
  static configSections = { greeting: z.string().default("hello"), name: z.string().default("you") };
  static fromConfig(sections) {
    return Object.assign(new this(), { sections });
  }
  name = "greet";
  configSchema = z.object({});
  async execute() {
    return { confidence: 1, summary: `${this.sections.greeting} ${this.sections.name}` };
  }
}

class Following extends Fixed {
  static reloadableSections = ["greeting"];
  reloadConfig(sections) {
    if (sections.greeting === "boo") throw new Error("That is rude.");
    Object.assign(this.sections, sections);
  }
}

const PIPELINE = "name: p\nsteps: [{name: say, executor: greet}]";

async function open(Class, { pipeline = PIPELINE, config = "greeting: hello" } = {}) {
  const key = `reload-test-${crypto.randomUUID()}`;
  globalThis[key] = Class;
  const stepgate = { contract: 1, executors: ["greet"], sections: ["greeting", "name"] };
  const directory = tempDirectory({
    "package.json": JSON.stringify({ type: "module", stepgate }),
    "index.js": `export default globalThis["${key}"];`,
    "config.yaml": config,
    "pipelines/p.yaml": pipeline,
  });
  const engine = await createEngine({ config: join(directory, "config.yaml") });
  onTestFinished(() => engine.close());
  const reload = (text, file = "config.yaml") => {
    writeFileSync(join(directory, file), text);
    return engine.reload();
  };
  return { engine, reload, said: async () => (await engine.run("p")).steps[0].parsed_output.summary };
}

test.each([
  [Following, "hi you", { changed: ["greeting"], restart_needed: ["name"] }],
  [class extends Following {}, "hello you", { changed: [], restart_needed: ["greeting", "name"] }],
  [Fixed, "hello you", { changed: [], restart_needed: ["greeting", "name"] }],
])("an executor takes up the sections that it lists, whether or not it was in use (%#)", async (Class, text, keys) => {
  for (const pipeline of [PIPELINE, ""]) {
    const { engine, reload, said } = await open(Class, { pipeline });
    await reload("greeting: hi\nname: Ana");
    expect(engine.lastReload).toMatchObject(keys);
    await reload(PIPELINE, "pipelines/p.yaml");
    expect(await said()).toBe(text);
  }
});

test("users need a restart if an executor has read them for good", async () => {
  class Reader extends Fixed {
    static configSections = { ...Fixed.configSections, "auth.users": z.array(z.unknown()).optional() };
  }
  const { engine, reload } = await open(Reader);
  await reload("greeting: hello\nauth: {users: [{name: ana}]}");
  expect(engine.lastReload).toMatchObject({ changed: ["auth.users"], restart_needed: ["auth.users"] });
});

test("an executor that throws is reported, and its keys need a restart", async () => {
  const { engine, reload, said } = await open(Following);
  expect((await reload("greeting: boo"))[0].message).toContain("That is rude.");
  expect([engine.lastReload.restart_needed, await said()]).toEqual([["greeting"], "hello you"]);
});

test("a reload mends a section that kept its executor from loading", async () => {
  const { engine, reload, said } = await open(Following, { config: "greeting: [hi]" });
  expect(engine.problems).not.toEqual([]);
  expect([await reload("greeting: hi"), await said()]).toEqual([[], "hi you"]);
});

test("the same values in another form are no change, and reloads at once take turns", async () => {
  const { engine, reload } = await open(Following, { config: "auth: {token: 7}\nlimits: {max_items: 5}" });
  const before = engine.settings;
  const resaved = '\uFEFF# Ours\r\nlimits:\r\n  max_items: "5"\r\nserver:\r\nauth:\r\n  token: "7"\r\n';
  expect(await Promise.all([reload(resaved), engine.reload()])).toEqual([[], []]);
  expect(engine.settings).toBe(before);
  await reload("auth: {token: 007}");
  expect(engine.settings.auth.token).toBe("007");
});
