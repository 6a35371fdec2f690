import { ALERT, RESTART, startSite } from "./site.js";

const SURVEY = `name: survey-fleet
description: Checks every host before the morning's traffic.
stage: production
schedule: { cron: "0 6 29 2 *", timezone: Europe/Berlin }
budget: { max_usd: 50 }
steps:
  - parallel:
      name: gather
      steps:
        - { name: logs, executor: agent }
        - { name: metrics, executor: agent, executor_config: { reply: { confidence: 0.8 } } }
  - fan_out:
      name: inspect
      over: "{{ range(metadata.hosts) | list }}"
      as: host
      max_items: 5000
      executor: agent
      executor_config:
        reply: { confidence: "{{ 0.4 if host == 17 else 0.9 }}", summary: "Host {{ host }} was inspected." }
  - { name: report, executor: agent, when: steps.inspect.confidence > 0.5 }
`;

const TRIAGE = `name: triage
stage: production
steps:
  - name: classify
    executor: agent
    executor_config:
      trace: [{ type: tool_result, name: read_logs, content: No space left on device }]
      reply: { confidence: "{{ metadata.confidence }}", summary: Old logs fill the disk. }
    grounding:
      enforce: true
      executor_config:
        reply:
          confidence: 0.97
          summary: Nearly every claim has evidence.
          reasoning:
            claims:
              - { claim: The disk is full, supported: true, evidence: No space left on device }
              - { claim: The logs are old, supported: false, evidence: No listing was read }
  - { name: clean-up, executor: agent }
`;

/** A site with something on every page, and the address of each. */
export async function startTour(hosts = 40) {
  const pricing = { models: [{ match: { provider: "acme" }, input_per_mtok: 3, output_per_mtok: 15 }] };
  const site = await startSite({
    pipelines: [],
    files: {
      "restart-service.yaml": RESTART,
      "survey-fleet.yaml": SURVEY,
      "triage.yaml": TRIAGE,
      "typo.yaml": "name: typo\nsteps:\n  - name: only\n    executor: agent\n    confidence_treshold: 0.5\n",
    },
    config: { pricing, calibration: { n_min: 3 } },
  });
  const { engine } = site;
  const labelled = {
    0.95: ["correct", "correct", "partial"],
    0.85: ["correct", "incorrect"],
    0.62: ["incorrect"],
  } as const;
  let escalated = "";
  for (const [confidence, outcomes] of Object.entries(labelled)) {
    for (const outcome of outcomes) {
      escalated = (await engine.run("triage", { summary: "Disk is 95% full on db-1", data: { confidence } })).id;
      await engine.giveFeedback(escalated, { step: "classify", outcome, user: "on-call" });
    }
  }
  const survey = await engine.run("survey-fleet", { data: { hosts } });
  const rejected = await site.startWaiting();
  await engine.signal(rejected.token, {
    value: { decision: "reject", comment: "Roll back instead." },
    user: "on-call",
    via: "web",
  });
  await engine.waitForRun(rejected.id);
  const waiting = await site.startWaiting("restart-service", ALERT);
  const paths = {
    runs: "/runs",
    search: "/runs?label=service=checkout&label=region=eu-west-1&since=12h",
    audit: "/audit",
    insights: "/insights",
    waiting: `/runs/${waiting.id}`,
    rejected: `/runs/${rejected.id}`,
    escalated: `/runs/${escalated}`,
    survey: `/runs/${survey.id}`,
    group: `/runs/${survey.id}/step?name=inspect`,
    step: `/runs/${waiting.id}/step?name=diagnose`,
    approvals: "/approvals",
    approval: `/approvals/${waiting.token}`,
    decided: `/approvals/${rejected.token}`,
    pipelines: "/pipelines",
    pipeline: "/pipelines/triage",
    scheduled: "/pipelines/survey-fleet",
    broken: "/pipelines/typo",
    agents: "/agents",
    agent: "/agents/agent/sre",
    missing: "/runs/none",
  };
  return { site, paths };
}
