import { createRenderer } from "@stepgate/core/host";
import { expect, test } from "vitest";
import { approve, asStep } from "./helpers.js";

test("an entry's guards are described, so that the script does not run without an engine", async () => {
  const { executor, run } = approve("true", { guards: ["restarts"] });
  expect(executor.describe(asStep({ script: "job" })).guards).toEqual(["restarts"]);
  await expect(run()).rejects.toMatchObject({ code: "needs_engine" });
});

test("a call is described as it will be made", () => {
  const { executor } = approve("true");
  const describeCall = (config) =>
    executor.describeCall(asStep({ script: "job", ...config }), createRenderer({ host: "web-1" }, {}));
  expect(describeCall({ args: ["-h", "{{ host }}"], environment: "{{ host }}" })).toEqual({
    script: "job",
    args: ["-h", "web-1"],
    environment: "web-1",
  });
  expect(describeCall({})).toEqual(describeCall({ environment: "local" }));
  expect(() => describeCall({ args: ["{{ absent }}"] })).toThrow('"absent" is undefined');
});
