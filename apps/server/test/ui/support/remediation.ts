import { startSite } from "./site.js";

const agent = (name: string, more: object = {}) => ({ name, executor: "agent", ...more });
const waiting = (name: string, executor_config: object) => ({ name, executor: "wait", executor_config });
const ask = (name: string, prompt_template: string) => ({ name, executor: "human", prompt_template });
const pipeline = (name: string, steps: object[], cleanup?: object[]) => ({
  name,
  stage: "production",
  steps,
  ...(cleanup && { finally: cleanup }),
});

const POLL = { until: 'steps.verify.summary == "up"', every_seconds: 600, for_seconds: 3600 };
const DOWN = { reply: { confidence: 1, summary: "down" } };
const STUCK = { reply: { confidence: 0.1, summary: "The lock would not open." } };

/** A site with a pipeline for each state that waits, polls, guards and cleanups add. */
export function startRemediationSite() {
  return startSite({
    config: {
      guards: {
        restarts: { rate_limit: { max: 1, window_seconds: 3600 } },
        weekends: { freezes: [{ from: "2020-01-04T00:00:00Z", to: "2020-01-06T00:00:00+01:00" }] },
      },
    },
    pipelines: [
      pipeline("plain", [agent("restart")]),
      pipeline("sleeps", [waiting("settle", { seconds: 600 }), agent("restart")]),
      pipeline("listens", [waiting("recovery", { event: { match: { severity: "ok" } } })]),
      pipeline(
        "polls",
        [
          agent("restart", { guards: ["restarts", "weekends"] }),
          agent("verify", { poll: POLL, executor_config: DOWN }),
        ],
        [agent("unlock", { executor_config: STUCK }), agent("report")],
      ),
      pipeline(
        "asks",
        [agent("diagnose"), ask("approve", "Restart?"), agent("restart")],
        [ask("confirm", "Roll back?"), agent("roll-back", { when: 'steps.confirm.decision == "approved"' })],
      ),
    ],
  });
}
