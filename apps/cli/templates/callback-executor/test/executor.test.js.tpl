import { after, test } from "node:test";
import { checkConformance } from "@stepgate/core/testing";
import { __CLASS__ } from "../dist/index.js";
import { startFakeService } from "../fake-service.js";

const token = "for-this-test";
const service = await startFakeService({ token });
after(service.close);

const step = { executor_config: { task: "{{ task_name }}" } };

test("keeps the executor contract", () =>
  checkConformance({
    create: () => new __CLASS__({ url: service.url, token }),
    step,
    answers: [{ value: { status: "succeeded" }, via: "callback" }],
    // The kit never answers the first, and lets the wait of the second expire.
    slowStep: step,
    failingStep: step,
    running: () => service.jobs.size,
    variables: { task_name: "build" },
  }));
