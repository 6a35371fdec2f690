import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const FENCED = /^```(\w*)\n(.*?)^```$/gms;

const pages = execFileSync("git", ["ls-files", "*.md"], { cwd: ROOT, encoding: "utf8" }).trim().split("\n");
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(FENCED, "");
const samples = (page, language) =>
  [...read(page).matchAll(FENCED)].filter((block) => block[1] === language).map((block) => block[2]);
const anchors = (page) =>
  [...prose(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(pages)("each link in %s leads somewhere", (page) => {
  const links = [
    ...prose(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
  ];
  const broken = links.filter(([, path, anchor]) => {
    const target = path === "" ? page : join(dirname(page), path);
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test.each(["docs/pipelines.md", "docs/trust.md", "docs/recovery.md"])("each pipeline in %s loads", async (page) => {
  const pipelines = samples(page, "yaml").filter((text) => /^steps:/m.test(text));
  const config = { pipeline_config_dir: tempDirectory() };
  const engine = await createEngine({ config, pipelines, packageDirectories: [join(ROOT, "apps/cli")], runs: "own" });
  await engine.close();
  expect(pipelines).not.toEqual([]);
  expect(engine.problems.filter(({ severity }) => severity === "error")).toEqual([]);
});

test("the sample in docs/embedding.md runs", () => {
  // Only the imports are changed, so that they resolve from a scratch folder.
  const resolved = samples("docs/embedding.md", "js")[0].replace(
    /from "(.*)"/g,
    (_, name) => `from "${import.meta.resolve(name)}"`,
  );
  expect(
    execFileSync(process.execPath, ["sample.mjs"], {
      cwd: tempDirectory({ "sample.mjs": resolved }),
      encoding: "utf8",
    }),
  ).toBe("completed 42% used\n");
});
