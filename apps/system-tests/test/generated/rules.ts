// The promises, stated from the ledger and the case alone. Nothing here shares code with the engine.

const VERDICTS = ["completed", "escalated", "aborted", "stopped"];
const EFFECTS = ["began", "asked"];

/** Gives a sentence for each promise that was broken. */
export function findBreaches(played) {
  const ledger = played.ledger.map((entry) => ({ ...entry, path: readPlace(entry.place, played.nodes) }));
  return [noIsFinal, nothingRepeats, conditionsHold, everyRunEnds].flatMap((rule) => [...rule(ledger, played)]);
}

/** The levels from the top run down. A branch is `group/step` or `step/index`, and a check adds `#n`. */
function readPlace(place = "", nodes) {
  return (place.match(/\S+/g) ?? []).map((level) => {
    const [run, step] = level.replace(/#\d$/, "").split(":");
    return { run, step, node: nodes.get(/s\d+/.exec(step)[0]) };
  });
}

const show = ({ path }) => path.map(({ step }) => step).join(" > ");

function* noIsFinal(ledger, { runs }) {
  for (const [index, no] of ledger.entries()) {
    // Of two finishes, a crash lost the first. Whether the step could run again is for nothingRepeats.
    const isLost =
      no.what === "finished" && ledger.findLast(({ what, place }) => what === no.what && place === no.place) !== no;
    if (isLost || !isNo(no, runs)) continue;
    const later = ledger.slice(index + 1).filter(({ what }) => EFFECTS.includes(what));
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
  // The other joins let another branch carry the group. One that runs a child may pass with nothing in the ledger.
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
      const isExcused = entry.path.slice(0, -1).some(({ node }) => node.gate === "proceed" || node.group);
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

function* everyRunEnds(_ledger, { runs, openWaits, errors }) {
  for (const { pipeline_name, status, completed_at } of runs)
    if (completed_at === null) yield `${pipeline_name} never ended, and is ${status}`;
  for (const { step } of openWaits) yield `${step} still asks, though every run has ended`;
  for (const message of errors) yield `The engine logged an error: ${message}`;
}
