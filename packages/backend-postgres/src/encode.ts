import { eventValue, isoTime, type RunRow, stepValues, type Write, waitValues } from "@stepgate/engine/internal";

// Turns rows into the JSON that the functions in sql/ take. What is stored as JSON travels as a string inside it.

export function encodeTime(now: number): { now: number; at: string } {
  return { now, at: isoTime(now) };
}

export function encodeRun(run: RunRow): object {
  return {
    ...run,
    parent_step: run.origin?.step,
    origin: run.origin && JSON.stringify(run.origin),
    ancestors: JSON.stringify(run.ancestors),
    normalised_context: eventValue(run),
    masks: undefined,
  };
}

export function encodeWrite(write: Write): object {
  const { kind } = write;
  switch (kind) {
    case "step":
      return { kind, row: stepValues(write.step) };
    case "memo":
      return { kind, key: JSON.stringify(write.key), value: JSON.stringify(write.value) };
    case "artifact":
      return { kind, ...write.artifact, text: JSON.stringify(write.artifact.text) };
    case "wait":
      return { kind, row: waitValues(write.wait) };
    case "child":
      return { kind, row: encodeRun(write.child.run) };
    case "notification":
      return { kind, sequence: write.notification.sequence, body: JSON.stringify(write.notification) };
    case "log":
      return { kind, body: JSON.stringify(write.entry) };
    default:
      return write;
  }
}

/** PostgreSQL refuses a NUL and half a surrogate pair. In plain text they become U+FFFD, as they do in SQLite. */
export function toJsonb(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:\\|u0000|ud[89a-f]\w\w)/g, (found) => (found === "\\\\" ? found : "\uFFFD"));
}
