import { realpathSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { startProcessGroup } from "../src/index.js";

test("a package that is loaded after a program has started is still found through its link, as pnpm needs", async () => {
  const folder = realpathSync(tempDirectory({ "first.cjs": "", "store/late.cjs": "" }));
  symlinkSync(join(folder, "store"), join(folder, "link"));
  const { resolve } = createRequire(join(folder, "main.cjs"));
  resolve("./first.cjs");

  const group = await startProcessGroup(["/bin/sh", "-c", ":"], { env: {} });
  const late = resolve("./link/late.cjs");
  await group.exited;
  expect(late).toBe(join(folder, "store/late.cjs"));
});
