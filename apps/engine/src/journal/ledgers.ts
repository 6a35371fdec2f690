import type { JsonValue } from "@stepgate/core";
import type { Ledger, LedgerName } from "../api/ledger.js";
import { HAS_KEY, treeOf } from "./columns.js";
import type { Effects, Lease } from "./commands.js";
import type { Committer } from "./committer.js";
import { type Dialect, type Query, query } from "./dialect.js";
import type { Draft } from "./draft.js";
import type { LedgerNotice, LedgerRow } from "./rows.js";
import { type LedgerUpdate, ledgerKey, saveLedger, updateLedger } from "./rules/ledgers.js";
import { applyWrite } from "./rules/writes.js";

/** What a call has entered in its step's ledger. It is one of its run's memos. */
export type LedgerEntry = { readonly name: LedgerName; readonly run_id: string; readonly entry: JsonValue };

/** Longer than a notification may take, so that a second process sends it only if the first has died. */
const SENDING_MS = 300_000;

/** Other memos' keys are JSON lists. */
export function entryKey(step: string, callId: string): string {
  return `ledger ${step} ${callId}`;
}

/** The journal's reads and writes of steps' ledgers. An answer or feedback changes one in its own transaction. */
export class Ledgers {
  constructor(
    private readonly dialect: Dialect,
    private readonly committer: Committer,
  ) {}

  async list(name: string): Promise<Ledger[]> {
    const rows = await this.#bodies<LedgerRow>(
      query("SELECT body FROM ledgers WHERE pipeline = ? ORDER BY name", name),
    );
    return rows.map(({ pipeline, step, executor, value }) => ({ pipeline, step, executor, value }));
  }

  async getEntry(runId: string, key: string): Promise<LedgerEntry | undefined> {
    const sql = `SELECT value AS body FROM memos WHERE run_id = ? AND ${HAS_KEY}`;
    return (await this.#bodies<LedgerEntry>(query(sql, runId, [key])))[0];
  }

  /** Those of a run and all below it. */
  listEntries(runId: string): Promise<LedgerEntry[]> {
    const sql = `SELECT value AS body FROM memos WHERE run_id IN (${treeOf("id = ?")}) AND key LIKE 'ledger %'`;
    return this.#bodies(query(sql, runId));
  }

  /** Stores the change together with the entry that deciding it gave, if it gave one. */
  enter(
    lease: Lease,
    key: string,
    update: LedgerUpdate,
    entry: () => LedgerEntry | undefined,
    now: number,
  ): Promise<Effects> {
    const decide = (draft: Draft): Effects => {
      updateLedger(draft, update);
      const value = entry() as JsonValue | undefined;
      if (value !== undefined) applyWrite(draft, lease, { kind: "memo", key, value });
      return draft.effects;
    };
    return this.committer.send({
      now,
      lease,
      needs: [{ runs: [lease.runId], ledgers: [ledgerKey(update.name)] }],
      decide,
    });
  }

  /** Undefined if nothing changed. */
  change(update: LedgerUpdate, now: number): Promise<Effects | undefined> {
    return this.#send(update.name, now, (draft) => (updateLedger(draft, update) ? draft.effects : undefined));
  }

  /** One notice that is due, with its ledger. It is offered again after a while, unless it is finished. */
  async takeNotice(now: number): Promise<{ ledger: LedgerRow; notice: LedgerNotice } | undefined> {
    const [ledger] = await this.#bodies<LedgerRow>(query("SELECT body FROM ledgers WHERE notice_at <= ? LIMIT 1", now));
    const notice = ledger?.notices.find(({ due_at }) => due_at <= now);
    if (!ledger || !notice) return undefined;
    const taken = { ...notice, due_at: now + SENDING_MS };
    return (await this.replaceNotice(ledger, notice, taken)) ? { ledger, notice: taken } : this.takeNotice(now);
  }

  /** With no `next`, the notice is finished. Gives false if another process has changed it meanwhile. */
  replaceNotice(name: LedgerName, { id, due_at }: LedgerNotice, next: LedgerNotice | undefined): Promise<boolean> {
    return this.#send(name, 0, (draft) => {
      const row = draft.ledgers.get(ledgerKey(name));
      const stored = row?.notices.find((notice) => notice.id === id && notice.due_at === due_at);
      if (row && stored)
        saveLedger(draft, {
          ...row,
          notices: row.notices.flatMap((notice) => (notice === stored ? (next ?? []) : notice)),
        });
      return stored !== undefined;
    });
  }

  #send<Result>(name: LedgerName, now: number, decide: (draft: Draft) => Result): Promise<Result> {
    return this.committer.send({ now, needs: [{ ledgers: [ledgerKey(name)] }], decide });
  }

  async #bodies<Body>(asked: Query): Promise<Body[]> {
    const [rows = []] = await this.dialect.load([asked]);
    return rows.map(({ body }) => JSON.parse(String(body)));
  }
}
