import fc from "fast-check";

// A case is a tree of pipelines and a schedule of what happens to it. Each choice shrinks towards its first value.

/** Mostly the first value. */
const mostly = (usual, ...others) =>
  fc.oneof({ withCrossShrink: true }, { weight: 2, arbitrary: fc.constant(usual) }, fc.constantFrom(...others));
const sparse = (shape) =>
  fc.record(shape).map((all) => Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)));
const rarely = (...values) =>
  fc.oneof({ withCrossShrink: true }, { weight: 6, arbitrary: fc.constant(undefined) }, fc.constantFrom(...values));

const options = {
  timeout: fc.constantFrom(undefined, 10, 60),
  goesOnAfterFailure: fc.constantFrom(undefined, true),
  attempts: mostly(undefined, 2, 3),
  gate: rarely("proceed", "abort", "escalate"),
  when: rarely("never", "previous passed"),
};

const action = sparse({
  kind: fc.constant("action"),
  does: fc.constantFrom("pass", "pass", "slow", "slow", "fail once", "fail", "doubt", "stop"),
  checks: rarely(1, 2),
  reruns: mostly(undefined, true),
  polls: rarely(true),
  guard: mostly(undefined, "limit", "freeze", "approval"),
  ...options,
});
const approval = sparse({ kind: fc.constant("approval"), ...options, timeout: mostly(undefined, 10, 60) });
const sleep = sparse({ kind: fc.constant("sleep"), ...options });
const cleanup = sparse({
  kind: fc.constant("action"),
  does: fc.constantFrom("pass", "slow", "fail", "doubt"),
  reruns: mostly(undefined, true),
});

function step(depth) {
  const child = depth > 0 && sparse({ kind: fc.constant("child"), pipeline: pipeline(depth - 1), ...options });
  return fc.oneof(
    { withCrossShrink: true },
    { weight: 3, arbitrary: action },
    { weight: 3, arbitrary: approval },
    sleep,
    ...(child ? [{ weight: 6, arbitrary: child }] : []),
  );
}

function pipeline(depth) {
  const inner = step(depth);
  const group = {
    join: mostly("all_must_pass", "any_must_pass", "weighted_average"),
    gate: rarely("proceed"),
    width: rarely(1),
  };
  const node = fc.oneof(
    { withCrossShrink: true },
    { weight: 5, arbitrary: inner },
    sparse({
      kind: fc.constant("parallel"),
      branches: fc.array(inner, { minLength: 2, maxLength: 3 }),
      timeout: mostly(undefined, 10, 60),
      ...group,
    }),
    sparse({ kind: fc.constant("fan_out"), branch: inner, items: fc.constantFrom(2, 3), ...group }),
  );
  // As a first step and the rest, so that the last steps can be shrunk away too.
  const steps = fc.tuple(node, fc.array(node, { maxLength: 2 })).map(([first, rest]) => [first, ...rest]);
  return sparse({ steps, key: rarely("x", "y"), cleanups: fc.array(cleanup, { maxLength: 2 }) });
}

const pick = fc.nat(3);
const event = fc.oneof(
  { withCrossShrink: true },
  { weight: 4, arbitrary: fc.record({ reject: pick }) },
  { weight: 4, arbitrary: fc.record({ approve: pick }) },
  { weight: 4, arbitrary: fc.record({ seconds: fc.constantFrom(11, 4, 61) }) },
  { weight: 2, arbitrary: fc.record({ finish: pick }) },
  { weight: 2, arbitrary: fc.record({ slots: fc.constantFrom("full", "free") }) },
  { weight: 2, arbitrary: fc.record({ server: fc.constantFrom("down", "up") }) },
  { weight: 2, arbitrary: fc.record({ crashAfterWrites: fc.nat(12) }) },
  { weight: 2, arbitrary: fc.record({ cancel: pick }) },
  { weight: 2, arbitrary: fc.record({ pause: fc.constantFrom("all", "p0", "lift") }) },
);

/** `hurried` events do not wait for the engine to come to rest, so they race with it. */
const schedule = fc.array(
  fc.tuple(event, rarely(true)).map(([what, hurried]) => (hurried ? { ...what, hurried } : what)),
  { maxLength: 12, size: "max" },
);

/** A `twin` is a second run, with the two concurrency keys swapped. `finally` answers what the schedule leaves open. */
export const anyCase = sparse({
  main: pipeline(2),
  schedule,
  twin: rarely(true),
  finally: fc.constantFrom("approve", "let expire"),
});

/** Where a step is: the run and step of each parent, and then its own. */
const PLACE = "{{ labels.place }} {{ pipeline_run_id }}:{{ step_name }}";

/** Gives the case's pipelines as an author would write them, and each step's node by name. */
export function writePipelines(main) {
  const [pipelines, nodes] = [[], new Map()];

  function writeStep(node, about) {
    const name = `s${nodes.size}`;
    const { kind, timeout, attempts, gate, when, polls, checks = 0 } = node;
    // The loader refuses this guard where nobody is asked first.
    const guard = node.guard === "approval" && !about.isAfterApproval ? undefined : node.guard;
    nodes.set(name, { ...node, name, guard, reruns: node.reruns ?? polls, ...about });
    const previous = about.previous && `steps.${about.previous}.confidence > 0.5`;
    return {
      name,
      executor: { action: "action", approval: "human", child: "pipeline", sleep: "wait" }[kind],
      ...(kind === "child"
        ? { executor_config: { pipeline: writePipeline(node.pipeline, about), context: { labels: { place: PLACE } } } }
        : { prompt_template: PLACE }),
      ...(kind === "action" && { executor_config: { does: node.does } }),
      ...(kind === "sleep" && { executor_config: { seconds: 8 } }),
      ...(polls && { poll: { until: `steps.${name}.try == 2`, every_seconds: 3, for_seconds: 20 } }),
      ...(guard && { guards: [guard] }),
      ...(checks > 0 && {
        deterministic_checks: Array.from({ length: checks }, (_, i) => ({ type: "human", message: `${PLACE}#${i}` })),
      }),
      ...(node.reruns && { on_interrupted: "rerun" }),
      ...(timeout && { timeout_seconds: timeout }),
      ...(attempts && { retry: { attempts, delay_seconds: 2 } }),
      ...(node.goesOnAfterFailure && { on_failure: "continue" }),
      ...(gate && { confidence_threshold: 0.5, on_low_confidence: gate }),
      ...(when && { when: when === "never" ? "false" : (previous ?? "true") }),
    };
  }

  function writeGroup(node, about) {
    const gate = {
      join: node.join,
      confidence_threshold: 0.5,
      ...(node.gate && { on_low_confidence: node.gate }),
      ...(node.width && { max_concurrency: node.width }),
    };
    if (node.kind === "fan_out") {
      const branch = writeStep({ ...node.branch, gate: undefined, when: undefined }, { ...about, group: node });
      return { fan_out: { ...branch, ...gate, over: Array.from({ length: node.items }, (_, index) => index) } };
    }
    const name = `g${nodes.size}`;
    const steps = node.branches.map((branch) => writeStep(branch, { ...about, group: node }));
    return { parallel: { name, steps, ...gate, ...(node.timeout && { timeout_seconds: node.timeout }) } };
  }

  function writePipeline({ steps, key, cleanups = [] }, above = {}) {
    const written = { name: `p${pipelines.length}`, stage: "production", steps: [] };
    pipelines.push(written);
    if (key) written.concurrency_key = `{{ labels.${key} }}`;
    for (const [position, node] of steps.entries()) {
      const isAfterApproval = above.isAfterApproval || steps.slice(0, position).some(({ kind }) => kind === "approval");
      const about = { position, previous: written.steps.at(-1)?.name, isAfterApproval };
      written.steps.push(node.branch || node.branches ? writeGroup(node, about) : writeStep(node, about));
    }
    const about = (index) => ({ position: steps.length + index, cleanupOf: written.name });
    if (cleanups.length > 0) written.finally = cleanups.map((node, index) => writeStep(node, about(index)));
    return written.name;
  }

  writePipeline(main);
  return { pipelines, nodes };
}
