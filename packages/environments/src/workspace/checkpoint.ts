import type { JsonValue } from "@stepgate/core";
import type { Environment } from "../contract.js";
import type { Commands } from "../tools/commands.js";

/** What a workspace's calls have changed since the checkpoint before. Plain JSON. */
export interface Checkpoint {
  /** How many commands have been started, so that no id is given twice. */
  readonly commands: number;
  /** The ids of the background commands, which no checkpoint can keep. */
  readonly running: readonly string[];
  /** The sandboxes in use that cannot hand over their files. */
  readonly unsaved: readonly string[];
  readonly changes: readonly { readonly environment: string; readonly part: JsonValue }[];
}

export function takeCheckpoint(
  used: ReadonlyMap<string, Environment>,
  commands: Commands,
  maxBytes: number,
): Checkpoint {
  const sandboxes = [...used].filter(([, { sandbox }]) => sandbox);
  return {
    commands: commands.count,
    running: commands.running(),
    unsaved: sandboxes.flatMap(([id, { takeChanges }]) => (takeChanges ? [] : id)),
    changes: sandboxes.flatMap(([environment, sandbox]) =>
      (sandbox.takeChanges?.(maxBytes) ?? []).map((part) => ({ environment, part })),
    ),
  };
}

export async function restoreCheckpoints(
  checkpoints: readonly Checkpoint[],
  commands: Commands,
  open: (id: string) => Promise<Environment>,
): Promise<void> {
  commands.count = checkpoints.at(-1)?.commands ?? 0;
  const changes = checkpoints.flatMap((checkpoint) => checkpoint.changes);
  for (const id of new Set(changes.map(({ environment }) => environment)))
    (await open(id)).applyChanges?.(changes.filter(({ environment }) => environment === id).map(({ part }) => part));
}
