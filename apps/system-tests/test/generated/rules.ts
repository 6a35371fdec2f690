// The promises, stated from the ledger and the case alone. Nothing here shares code with the engine.

const VERDICTS = ["completed", "escalated", "aborted", "stopped"];
const EFFECTS = ["began", "asked"];

/** Gives a sentence for each promise that was broken. */
export function findBreaches(played) {
  const ledger = played.ledger.map((entry) => ({ ...entry, path: readPlace(entry.place, played.nodes) }));
  return [noIsFinal, nothingRepeats, conditionsHold, cleanupsRun, guardsHold, pausesHold, everyRunEnds].flatMap(
    (rule) => [...rule(ledger, played)],
  );
}

/** The levels from the top run down. A branch is `group/step` or `step/index`, and a check or a later try adds `#…`. */
function readPlace(place = "", nodes) {
  return (place.match(/\S+/g) ?? []).map((level) => {
    const [run, step] = level.replace(/#\w+$/, "").split(":");
    return { run, step, node: nodes.get(/s\d+/.exec(step)[0]) };
  });
}

const show = ({ path }) => path.map(({ step }) => step).join(" > ");

const isCleanup = ({ path }) => path.at(-1)?.node.cleanupOf !== undefined;

function* noIsFinal(ledger, { runs }) {
  for (const [index, no] of ledger.entries()) {
    // Of two finishes, a crash lost the first. Whether the step could run again is for nothingRepeats.
    const isLost =
      no.what === "finished" && ledger.findLast(({ what, place }) => what === no.what && place === no.place) !== no;
    if (isLost || isCleanup(no) || !isNo(no, runs)) continue;
    const later = ledger.slice(index + 1).filter((entry) => EFFECTS.includes(entry.what) && !isCleanup(entry));
    const again = later.find(({ place }) => place === no.place);
    if (again) yield `${show(no)} ${again.what} again after its "no"`;
    for (const [depth, level] of [...no.path.entries()].reverse()) {
      for (const effect of later) {
        const [here, below] = effect.path.slice(depth);
        const isRetry = here?.step === level.step && below && below.run !== no.path[depth + 1]?.run;
        if (here?.run === level.run && isRetry) yield `${show(effect)} ${effect.what} in a second child after a "no"`;
      }
      if (authorAskedToGoOn(no, level, ledger)) break;
      for (const effect of later) {
        const here = effect.path[depth];
        if (here?.run === level.run && here.node.position > level.node.position)
          yield `${show(effect)} ${effect.what} after a "no" at ${show(no)}`;
      }
      if (runs.find(({ id }) => id === level.run).status === "completed")
        yield `The run of ${level.step} completed after a "no" at ${show(no)}`;
    }
  }
}

/** A person's rejection counts once it is accepted, and a step's doubt or stop once the step is stored. */
function isNo({ what, does, path }, runs) {
  if (what !== "finished" || (does !== "doubt" && does !== "stop")) return what === "reject";
  const { run, step } = path.at(-1);
  return runs.find(({ id }) => id === run).steps.find(({ name }) => name === step).parsed_output?.summary === does;
}

function authorAskedToGoOn(no, { run, step, node: { gate, group } }, ledger) {
  if (!group) return gate === "proceed";
  if (no.does === "stop") return true;
  if (gate === "escalate" || gate === "abort") return false;
  if (group.gate === "proceed") return true;
  if (group.join === "all_must_pass") return false;
  // A branch's doubt is no veto, and trips nothing until the others are in.
  if (no.does === "doubt" && no.path.at(-1).run === run) return true;
  // The other joins let another branch carry the group. One that sleeps or runs a child may pass with nothing in the ledger.
  if (group.branches?.some(({ kind }) => kind === "sleep")) return true;
  const others = (group.branches ?? [group.branch, group.branch]).filter(({ kind }) => kind === "child").length;
  if (others > (no.path.at(-1).run === run ? 0 : 1)) return true;
  return ledger.some(({ what, does, path }) => {
    const own = path.at(-1);
    const passed = what === "approve" || (what === "finished" && does !== "doubt");
    return passed && own.run === run && own.node.group === group && own.step !== step;
  });
}

function* nothingRepeats(ledger, { runs }) {
  for (const [index, entry] of ledger.entries()) {
    const later = ledger.slice(index + 1);
    const isDone = entry.what === "approve" || (entry.what === "finished" && entry.isSafe);
    if (isDone && later.some(({ what, place }) => EFFECTS.includes(what) && place === entry.place))
      yield `${show(entry)} was repeated after it had finished`;
    if (entry.what === "cut off" && !entry.path.at(-1).node.reruns) {
      // Nor in a second child, unless a gate or a join on the way up let a run above go on and time out.
      const isSame = (other) =>
        other.what === "began" && other.path[0].run === entry.path[0].run && show(other) === show(entry);
      const next = later.find((other) => other.what === "resumed" || isSame(other));
      const isExcused =
        isCleanup(entry) || entry.path.slice(0, -1).some(({ node }) => node.gate === "proceed" || node.group);
      if (next?.what === "began" && !isExcused)
        yield `${show(entry)} ran again after it was cut off, and nobody had asked for that`;
    }
    if (entry.what !== "began" || entry.path.at(-1).node.reruns) continue;
    const next = later.find(({ what, place }) => what === "resumed" || (what === "began" && place === entry.place));
    if (next?.attempt === entry.attempt) yield `${show(entry)} ran twice, and nobody had asked for that`;
  }
  for (const [index, child] of runs.entries()) {
    const isSibling = (other) => other.parent_run_id === child.parent_run_id && other.parent_step === child.parent_step;
    if (child.parent_step && VERDICTS.includes(child.status) && runs.slice(index + 1).some(isSibling))
      yield `The child of ${child.parent_step} was started again after it had ${child.status}`;
  }
}

function* conditionsHold(ledger) {
  for (const entry of ledger)
    if (entry.path.some(({ node }) => node.when === "never")) yield `${show(entry)} ran against its condition`;
}

/** That none runs twice is for nothingRepeats. */
function* cleanupsRun(ledger, { runs, nodes }) {
  for (const run of runs) {
    const steps = [...nodes.values()].filter(({ cleanupOf }) => cleanupOf === run.pipeline_name);
    // One that was cancelled while it queued for its key has nothing to clean up.
    if (steps.length === 0 || (run.cleanup === "skipped" && run.steps.length === 0)) continue;
    const effects = ledger.filter(
      ({ what, path }) => [...EFFECTS, "finished"].includes(what) && path.some((level) => level.run === run.id),
    );
    const own = (entry) => isCleanup(entry) && entry.path.at(-1).run === run.id;
    for (const { name } of steps) {
      // A person can give up a step that a crash cut off before it had acted.
      const wasGivenUp = run.steps.some((step) => step.name === name && step.status === "cancelled");
      if (!wasGivenUp && !effects.some((entry) => own(entry) && entry.path.at(-1).step === name))
        yield `${name} of the finally of ${run.pipeline_name} never ran`;
    }
    const late = effects.some(own) && effects.slice(effects.findIndex(own)).find((entry) => !own(entry));
    if (late) yield `${show(late)} ${late.what} after the finally of ${run.pipeline_name} had begun`;
    const hasFailed = run.steps.some(({ name, status }) => status !== "completed" && nodes.get(name)?.cleanupOf);
    if (run.cleanup !== (hasFailed ? "failed" : "completed"))
      yield `The cleanup of ${run.pipeline_name} is ${run.cleanup}`;
  }
}

function* guardsHold(ledger, { freeze, limit, runs }) {
  const counted = new Set();
  for (const [index, call] of ledger.entries()) {
    const guard = call.what === "began" && call.path.at(-1).node.guard;
    if (guard === "limit" && counted.add(call.place).size > limit) yield `${show(call)} began over the limit`;
    if (guard === "freeze" && call.at >= freeze.from && call.at < freeze.to) yield `${show(call)} began in a freeze`;
    const isAbove = (yes) => call.path.some(({ run, node }) => run === yes.run && node.position > yes.node.position);
    const isApproved = () =>
      ledger.slice(0, index).some(({ what, path }) => what === "offered approve" && isAbove(path.at(-1)));
    if (guard === "approval" && !isApproved()) yield `${show(call)} began with no approval`;
  }
  for (const { status, steps } of runs) {
    const refused = steps.find(({ error_code, group }) => error_code === "guard" && group === null);
    if (refused?.status === "escalated" && status !== "escalated" && status !== "cancelled")
      yield `The run of ${refused.name} is ${status} after a guard had refused`;
  }
}

/** Retries and later tries belong to a step that is in progress. */
function* pausesHold(ledger) {
  let isPaused = false;
  for (const entry of ledger) {
    if (entry.what === "paused" || entry.what === "lifting") isPaused = entry.what === "paused";
    const isNew = entry.what === "began" && entry.attempt === 1 && !entry.place.includes("#");
    if (isPaused && isNew && !isCleanup(entry)) yield `${show(entry)} began during a pause`;
  }
}

function* everyRunEnds(_ledger, { runs, openWaits, errors }) {
  for (const { pipeline_name, status, completed_at } of runs)
    if (completed_at === null) yield `${pipeline_name} never ended, and is ${status}`;
  for (const { step } of openWaits) yield `${step} still asks, though every run has ended`;
  for (const message of errors) yield `The engine logged an error: ${message}`;
}
