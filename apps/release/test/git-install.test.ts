import { cpSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { publishedPackages, ROOT } from "../src/workspace.js";
import { useOutside } from "./support/outside.js";

const { run } = useOutside();

test("the repository depends on each third-party package that its packages do, in the same range", () => {
  const needed = publishedPackages()
    .flatMap(({ manifest }) => Object.entries(manifest.dependencies ?? {}))
    .filter(([, range]) => !range.startsWith("workspace:"));
  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const asSet = (entries) => new Set(entries.map((entry) => entry.join(" ")));
  expect(asSet(Object.entries(dependencies))).toEqual(asSet(needed));
});

/** A repository of the files as they are now, committed or not. */
async function commitWorkingTree() {
  const repository = tempDirectory();
  const files = await run(ROOT, ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(repository, file));
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
  for (const args of ["init", "add .", "commit --quiet -m test"]) await run(repository, [...git, ...args.split(" ")]);
  return repository;
}

test("an install from a git URL runs the examples, and makes an executor that passes its tests", async () => {
  const folder = tempDirectory({ "package.json": '{"private": true}' });
  // The build's frozen install checks checksums, which only the original tarballs in pnpm's store have.
  const [, store] = /storeDir"?: "?([^"\n]+)/.exec(readFileSync(join(ROOT, "node_modules/.modules.yaml"), "utf8"));
  await run(folder, ["npm", "install", `git+file://${await commitWorkingTree()}`], {
    npm_config_store_dir: dirname(store),
  });
  const stepgate = join(folder, "node_modules/.bin/stepgate");

  cpSync(join(ROOT, "examples/host-check"), join(folder, "host-check"), {
    recursive: true,
    filter: (path) => !path.endsWith(".stepgate"),
  });
  const { startDesk } = await import("../../../examples/host-check/desk.js");
  const desk = await startDesk({ operatorPresent: false });
  const example = [stepgate, "run", "host-check", "--source", "alertmanager", "--input", "alert.json", "--json"];
  const record = await run(join(folder, "host-check"), example, { DESK_URL: desk.url }).finally(() => desk.close());
  expect([JSON.parse(record).status, desk.reports.length]).toEqual(["completed", 1]);

  cpSync(join(ROOT, "examples/restart-service"), join(folder, "restart-service"), {
    recursive: true,
    filter: (path) => !path.endsWith(".stepgate"),
  });
  expect(await run(join(folder, "restart-service"), [stepgate, "test"])).toMatch(/\n\d+ passed\s*$/);

  await run(folder, [stepgate, "new", "executor", "disk"]);
  const executor = join(folder, "stepgate-executor-disk");
  await run(executor, ["npm", "install"]);
  expect(await run(executor, ["npm", "test"])).toMatch(/pass 2\n. fail 0/);
  expect(JSON.parse(await run(executor, [stepgate, "run", "try", "--json"])).status).toBe("completed");
}, 600_000);
