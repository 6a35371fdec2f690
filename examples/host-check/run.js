// Starts the desk, runs the stepgate command on the alert, and prints the report that the desk received.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { startDesk } from "./desk.js";

const near = (path) => relative(process.cwd(), fileURLToPath(new URL(path, import.meta.url)));
const stepgate = near("../../apps/cli/bin/stepgate.js");
const config = ["--config", near("config.yaml")];
const args = ["run", "host-check", "--source", "alertmanager", "--input", near("alert.json"), ...config];

const desk = await startDesk({ operatorPresent: Boolean(process.stdin.isTTY && process.stderr.isTTY) });
console.log(`\n$ stepgate ${args.join(" ")}\n`);
const command = spawn(process.execPath, [stepgate, ...args], {
  stdio: "inherit",
  // A proxy could not reach the desk.
  env: { ...process.env, DESK_URL: desk.url, no_proxy: "127.0.0.1" },
});
// Ctrl-C reaches the command too, and the desk stays up until it has cancelled the run.
process.on("SIGINT", () => {});
process.on("SIGTERM", () => command.kill());
const [exitCode] = await once(command, "exit");
desk.close();

for (const { title, text } of desk.reports) {
  console.log(`\nThe desk received this report:\n\n  ${title}\n${text.trim().replace(/^/gm, "  ")}`);
}
console.log(`\nThe pipelines are in ${near("pipelines")}. To look at the runs:`);
console.log(`  node ${stepgate} runs list ${config.join(" ")}`);
process.exitCode = exitCode ?? 1;
