import { randomUUID } from "node:crypto";
import type { ExecutorHost, Wait, WaitAnswer, WaitDecision } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { type ApprovalData, dataOf } from "./approval-data.js";

interface Note {
  /** For the run's log. */
  readonly message: string;
  change(data: ApprovalData): ApprovalData;
}

/**
 * The executor's own changes to an open approval. Only an answer can change a wait, so a note travels as one. The answer
 * holds only a random id, which means something in this process while it is being stored. So no route can forge one.
 */
export class Notes {
  readonly #pending = new Map<unknown, Note & { readonly token: string }>();

  /** Gives the approval as it then stands. If it had closed, it is unchanged. */
  async write(host: ExecutorHost, wait: Wait, note: Note): Promise<Wait> {
    const id = randomUUID();
    this.#pending.set(id, { ...note, token: wait.token });
    try {
      const result = await host.answer(wait.token, { value: { note: id }, guest: "Stepgate", via: "timer" });
      if (result.outcome === "refused" || result.outcome === "unknown") throw new Error(result.message);
      // The result has its secrets masked, and a team's name may be one.
      return (await host.getWait(wait.token)) ?? result.wait;
    } finally {
      this.#pending.delete(id);
    }
  }

  /** Undefined for an answer that is no note. */
  take(wait: Wait, { value }: WaitAnswer): WaitDecision | undefined {
    const note = this.#pending.get(valueAt(value, ["note"]));
    if (note?.token !== wait.token) return undefined;
    return { action: "keep", data: note.change(dataOf(wait)), message: note.message };
  }
}
