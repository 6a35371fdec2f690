import { expect, it } from "vitest";
import { pipeline, probe } from "./harness.js";
import { remote } from "./remote-server.js";

it("exits 0 only if there are criteria and all pass, here and on a server", async () => {
  const { run, home, api } = await remote({
    ...pipeline("new", [probe("look")], { readiness: { operational: { min_runs: 1 } } }),
    ...pipeline("bare", [probe("look")]),
  });
  const [there, here, bare] = await Promise.all([
    run("viewer", "readiness new"),
    home.run("readiness new"),
    run("viewer", "readiness bare --json"),
  ]);
  expect(there).toEqual(here);
  expect(here.stdout).toMatch(/look +operational +insufficient_data.*Still needed: 1 more run.*Not ready yet/s);
  expect([here.code, bare.code, JSON.parse(bare.stdout).verdict]).toEqual([1, 1, "no_criteria"]);

  await api("POST", "/pipelines/new/run", {});
  await expect.poll(() => api("GET", "/pipelines/new/promotion-readiness")).toMatchObject({ verdict: "pass" });
  expect(await run("viewer", "readiness new")).toMatchObject({ code: 0, stdout: expect.stringContaining("Ready") });
});
