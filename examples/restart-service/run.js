// Breaks a small service, runs the stepgate command on its alert, and shows what came of it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { dirname, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { ENDINGS } from "./endings.js";
import { actionsOn } from "./outside.js";
import { startSurroundings } from "./surroundings.js";

const PATIENCE_MS = 120_000;

const full = (path) => fileURLToPath(new URL(path, import.meta.url));
const near = (path) => relative(process.cwd(), full(path)) || ".";
const stepgate = near("../../apps/cli/bin/stepgate.js");
const config = ["--config", near("config.yaml")];

const [name = "healthy"] = process.argv.slice(2);
if (!Object.hasOwn(ENDINGS, name)) {
  console.error(`There is no ending "${name}". Choose one of: ${Object.keys(ENDINGS).join(", ")}.`);
  process.exit(2);
}
const ending = ENDINGS[name];
const asksYou = name === "healthy" && Boolean(process.stdin.isTTY && process.stderr.isTTY);

// With an earlier demo's runs, the limit of three restarts an hour would refuse this one.
rmSync(full(".stepgate"), { recursive: true, force: true });
const surroundings = await startSurroundings(ending);
const env = { ...process.env, ...surroundings.env };
const packageDirectories = [dirname(full("../../apps/cli/package.json"))];
const engine = await createEngine({ config: full("config.yaml"), env, packageDirectories, runs: "own" });
const alert = JSON.parse(readFileSync(full("alert.json"), "utf8"));
const world = { ...surroundings, ...actionsOn(engine, alert) };

console.log(`\nThe service "checkout" runs at ${env.SERVICES_URL}/health/checkout, and this demo now breaks it.`);
console.log(ending.story);
if (asksYou) console.log("You are ana: type yes at the prompt, and then pick an option.");
else if (name !== "clears")
  console.log("Nobody is asked here: the demo script answers the approval in a person's place.");
await ending.before(world);

const run = await runCommand();
await showResults(run);
await engine.close();
await surroundings.close();
// What `during` still waits for will not come now.
process.exit(run && (asksYou || run.status === ending.status) ? 0 : 1);

async function runCommand() {
  const args = ["run", "restart-service", "--source", "alertmanager", "--input", near("alert.json"), ...config];
  args.push("--set", `settle_seconds=${ending.settleSeconds ?? 2}`);
  console.log(`\n$ stepgate ${args.join(" ")}\n`);
  const command = spawn(process.execPath, [stepgate, ...args], {
    stdio: [asksYou ? "inherit" : "ignore", "inherit", "inherit"],
    env: { ...env, STEPGATE_TOKEN: env.ANA_TOKEN },
  });
  // Ctrl-C reaches the command too, and the service stays up until the run has cleaned up.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => command.kill());
  ending.during(asksYou ? { ...world, approve: waitForYou } : world).catch((error) => {
    if (command.exitCode !== null) return;
    console.error(error.message);
    command.kill("SIGINT");
  });
  await once(command, "exit");
  return world.latestRun();
}

async function waitForYou() {
  const { token, run_id } = await world.question();
  void sleep(PATIENCE_MS).then(async () => {
    if ((await engine.getWait(token)).status === "open")
      await engine.cancel(run_id, "Nobody answered the demo within two minutes.");
  });
}

async function showResults(run) {
  const { checkout, reports } = surroundings;
  // A roll-back is not verified, so its processes may still be starting.
  if (run?.steps.some(({ name, status }) => name === "roll-back" && status === "completed"))
    await Promise.race([checkout.becomes("up"), sleep(10_000)]);
  const indented = (lines) => lines.map((line) => `  ${line}`).join("\n");
  const diagnosis = run?.steps.find(({ name }) => name === "diagnose")?.parsed_output?.next_step_context;
  if (diagnosis) console.log(`\nThe script found:\n  ${diagnosis.trim()}`);
  console.log(`\nThe service is ${(await checkout.health()).state}. Its log:\n${indented(checkout.log())}`);
  if (reports.length > 0) console.log(`\nThe chat received:\n${indented(reports)}`);
  if (!run) return;
  console.log(`
Where to look next:
  The pipeline      ${near("pipelines/restart-service.yaml")}
  Its guards        ${near("config.yaml")}
  This run          node ${stepgate} runs show ${run.id} ${config.join(" ")}
  Its tests         node ${stepgate} test ${near("pipelines")}
  Another ending    node ${near("run.js")} ENDING
                    (${Object.keys(ENDINGS).join(", ")})`);
}
