import type { ActionOptions, ActionOutcome, JsonValue } from "@stepgate/core";
import { toPlainData } from "@stepgate/core/host";
import type { PendingCalls } from "@stepgate/durable-calls";
import type { Masks } from "../../masking/masks.js";
import type { ActiveStep } from "../session/active-step.js";
import { beginAction, endAction, HELD, UNKNOWN } from "./acting.js";

/** `once` and `atMostOnce`, for one invocation. */
export class Actions {
  readonly inProgress = new Set<unknown>();

  constructor(
    private readonly step: ActiveStep,
    private readonly callId: string,
    private readonly pending: PendingCalls,
    private readonly invocation: { isClosed(): boolean; timeOut(): Promise<never> },
  ) {}

  async once<Result>(key: string, action: () => Result | Promise<Result>, options?: ActionOptions): Promise<Result> {
    const memoKey = JSON.stringify([this.step.name, this.callId, key]);
    const { history } = this.step.session;
    if (!history.memos.has(memoKey)) {
      if (this.invocation.isClosed()) return this.invocation.timeOut();
      await this.pending.once(
        key,
        this.#watched(action),
        (result) => {
          // It is kept even if the attempt has timed out meanwhile.
          this.step.session.write({ kind: "memo", key: memoKey, value: this.#toMemo(result, `once("${key}")`) });
          return options?.deferred || this.step.session.saved();
        },
        options?.deferred,
      );
    }
    return this.#fromMemo(history.memos.get(memoKey), options) as Result;
  }

  async atMostOnce(key: string, action: () => unknown, options?: ActionOptions): Promise<ActionOutcome<never>> {
    const { step } = this;
    const mayPark = step.row.call?.reentrant === true && !this.pending.isInsideOnce;
    const memoKey = JSON.stringify([step.name, this.callId, key, "atMostOnce"]);
    const { memos } = this.step.session.history;
    if (!memos.has(memoKey)) {
      if (this.invocation.isClosed()) return this.invocation.timeOut();
      await this.pending.share(memoKey, async () => {
        if (!(await beginAction(step, memoKey, mayPark))) return;
        if (this.invocation.isClosed()) return this.invocation.timeOut();
        let memo: JsonValue = UNKNOWN;
        try {
          memo = this.#toMemo(
            await this.pending.runAction(this.#watched(action), options?.deferred),
            `atMostOnce("${key}")`,
          );
        } finally {
          endAction(step, memoKey, memo);
        }
        if (!options?.deferred) await this.step.session.saved();
      });
    }
    const memo = memos.get(memoKey);
    if (memo === undefined) return this.pending.block(HELD);
    return memo === UNKNOWN ? { status: "unknown" } : { status: "done", value: this.#fromMemo(memo, options) as never };
  }

  #watched<Result>(action: () => Result | Promise<Result>): () => Promise<Result> {
    return async () => {
      const work = action();
      this.inProgress.add(work);
      try {
        return await work;
      } finally {
        this.inProgress.delete(work);
      }
    };
  }

  /** A list tells a remembered undefined from null. */
  #toMemo(result: unknown, call: string): JsonValue {
    const { variables, limits } = this.step.session.services;
    const { value, masks } = variables.masker.mask(toPlainData(result, `The result of ${call}`, limits));
    return (result === undefined ? [] : masks ? [value, masks] : [value]) as JsonValue;
  }

  #fromMemo(memo: JsonValue | undefined, options: ActionOptions | undefined): JsonValue {
    const [value, masks] = memo as [JsonValue, Masks?];
    return this.step.session.services.variables.masker.restoreWhole(
      structuredClone(value),
      masks,
      options?.mayStayMasked,
    );
  }
}
