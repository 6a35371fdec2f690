// What a ticket system would do on a decision: node decide.js TOKEN accepted|declined
import { createEngine } from "@stepgate/engine";

const [token = "", value = ""] = process.argv.slice(2);
const engine = await createEngine({ config: "config.yaml", runs: "own" });
const { outcome, message, wait } = await engine.signal(token, { value, via: "ticket" });
await engine.close();

console.log(outcome === "settled" ? `Recorded. Next: stepgate runs resume ${wait.run_id}` : message);
if (outcome !== "settled") process.exitCode = 1;
