import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { expect, onTestFinished, test } from "vitest";
import { environmentKinds } from "../src/index.js";

const root = join(import.meta.dirname, "../../..");
const pages = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" }).filter((name) =>
  name.endsWith(".md"),
);

test("the manual holds every page of the docs, and its skill lists each", async () => {
  const catalog = new EnvironmentCatalog({ kinds: environmentKinds });
  onTestFinished(() => catalog.close());
  const workspace = await Workspace.open(catalog, { environment: "stepgate" });
  const held = await workspace.call("glob", { pattern: "/skills/stepgate/**/*.md" });
  expect(held.text.split("\n").sort()).toEqual([...pages, "SKILL.md"].map((page) => `/skills/stepgate/${page}`).sort());
  const skill = await workspace.call("read_file", { path: "/skills/stepgate/SKILL.md" });
  expect(pages.filter((page) => !skill.text.includes(`- ${page}: `))).toEqual([]);
});

test("a change to any page makes the build run again", () => {
  const plan = execFileSync(
    join(root, "node_modules/.bin/turbo"),
    ["run", "build", "--dry=json", "--filter=@stepgate/environment-virtual"],
    { cwd: root, env: { ...process.env, TURBO_TELEMETRY_DISABLED: "1" }, stdio: "pipe", encoding: "utf8" },
  );
  const { inputs } = JSON.parse(plan).tasks.find(({ taskId }) => taskId === "@stepgate/environment-virtual#build");
  expect(pages.filter((page) => !inputs[`../../docs/${page}`])).toEqual([]);
});
