import { expect, test } from "vitest";
import { DEFAULT_DATA_LIMITS, toPlainData } from "../src/host.js";
import { StepgateError } from "../src/index.js";

test("a StepgateError from a toJSON comes out as it was thrown", async () => {
  const refusal = new StepgateError("TOKEN is not set.", { code: "unset" });
  const value = {
    toJSON() {
      throw refusal;
    },
  };
  await expect(async () => toPlainData({ list: [value] }, "It", DEFAULT_DATA_LIMITS)).rejects.toBe(refusal);
});
