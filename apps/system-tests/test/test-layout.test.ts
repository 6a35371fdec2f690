import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./docs/pages.js";

const output = (program, ...args) => execFileSync(program, args, { cwd: ROOT, encoding: "utf8" });
const files = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "apps", "packages")
  .split("\0")
  .filter((file) => /\.[cm]?[jt]s$/.test(file) && existsSync(join(ROOT, file)));

test("each test file is in exactly one Vitest project", () => {
  const listed = output(process.execPath, "node_modules/vitest/vitest.mjs", "list", "--filesOnly", "--json");
  const found = JSON.parse(listed).map(({ file }) => relative(ROOT, file));
  expect(found.sort()).toEqual(files.filter((file) => /\.(test|spec)\.\w+$/.test(file)).sort());
});

test("nothing imports from another package's test folder", () => {
  const strays = files.flatMap((file) =>
    [...readFileSync(join(ROOT, file), "utf8").matchAll(/ from "(\.[^"]*)";$/gm)]
      .map(([, path]) => /^(.*?\/)test\//.exec(join(dirname(file), path))?.[1])
      .filter((owner) => owner && !file.startsWith(owner))
      .map((owner) => `${file} imports from ${owner}test`),
  );
  expect(strays).toEqual([]);
});
