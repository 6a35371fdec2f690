import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkConformance } from "@stepgate/core/testing";
import { tempDirectory } from "@stepgate/test-support";
import { expect, it } from "vitest";
import { BIN, launch } from "./harness.js";

const EXAMPLE = fileURLToPath(new URL("../../../examples/change-ticket", import.meta.url));

it("the ticket example opens one ticket, and ends in another process once that is accepted", async () => {
  const cwd = tempDirectory();
  cpSync(EXAMPLE, cwd, { recursive: true, filter: (path) => !path.endsWith(".stepgate") });
  symlinkSync(join(EXAMPLE, "../node_modules"), join(cwd, "node_modules"));
  const node = (...args) => launch(process.execPath, args, { cwd }).done;
  const folder = join(cwd, ".stepgate/tickets");
  const tickets = () => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));

  const started = await node(BIN, "run", "change", "--no-wait");
  expect(started.code).toBe(4);
  const [, token] = /token: (.*)/.exec(tickets()[0]);
  const decided = await node("decide.js", token, "accepted");
  const resumed = await node(BIN, "runs", "resume", decided.stdout.trim().split(" ").at(-1), "--json");
  expect(JSON.parse(resumed.stdout).status).toBe("completed");
  expect(tickets()).toEqual([`title: Deploy checkout\ntoken: ${token}\nclosed: accepted\n`]);
});

it("the ticket example keeps the contract", async () => {
  const { default: TicketExecutor } = await import(join(EXAMPLE, "ticket-executor.js"));
  const folder = tempDirectory();
  const step = { executor_config: { title: "Deploy" } };
  await checkConformance({
    create: () => new TicketExecutor({ folder }),
    step,
    slowStep: step,
    failingStep: step,
    answers: [{ value: "accepted", via: "test" }],
  });
});
