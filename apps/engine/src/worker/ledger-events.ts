import type { BaseExecutor, LedgerEvent, Wait } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import type { Registry } from "../executors/registry.js";
import { toLedgerUpdate } from "../interpreter/session/ledger-update.js";
import type { Services } from "../interpreter/session/services.js";
import { isoTime } from "../journal/clock.js";
import { entryKey, type LedgerEntry } from "../journal/ledgers.js";
import type { Author, WaitRow } from "../journal/rows.js";
import type { LedgerUpdate } from "../journal/rules/ledgers.js";

type Particulars<Event> = Event extends unknown ? Omit<Event, "entry" | "step" | "run_id" | "at"> : never;

/** For a wait of a call that has an entry, or for an approval that such a call asked for. */
export async function followUpAnswer(
  services: Services,
  registry: Registry,
  { run_id, step, origin, executor: owner, asked_by: asker = owner }: WaitRow,
  settled: () => Wait,
): Promise<LedgerUpdate | undefined> {
  const entry = await services.journal.ledgers.getEntry(run_id, entryKey(step, origin.key.split(" ")[0] ?? ""));
  const event = () => ({ type: "answer", wait: settled() }) as const;
  return entry && followUp(services, await registry.get(asker), entry, { actor: null, via: asker }, event);
}

/** Lets an executor follow up one of its entries. If it fails, the answer or the mark is stored all the same. */
export function followUp(
  services: Services,
  executor: BaseExecutor,
  { name, run_id, entry }: LedgerEntry,
  author: Author,
  event: () => Particulars<LedgerEvent>,
): LedgerUpdate {
  const about = { entry, step: name.step, run_id, at: isoTime(services.clock.now()) };
  return toLedgerUpdate(
    services,
    name,
    { ...author, run_id },
    (ledger) => executor.updateLedger?.(ledger, { ...about, ...event() }),
    (error) => {
      const message = `The ${executor.name} executor could not update its ledger: ${toStepgateError(error).message}`;
      services.logger.error(message, { run_id, step: name.step });
    },
  );
}
