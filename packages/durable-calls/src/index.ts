import { AsyncLocalStorage } from "node:async_hooks";

/** Tells `refuseInsideOnce` which action is calling, before an `await` or after. */
const actions = new AsyncLocalStorage<{ readonly owner: PendingCalls; isOver: boolean }>();
let runningActions = 0;

/** The durable calls that one invocation of `execute` has in progress. It finds the moment when the invocation only waits. */
export class PendingCalls {
  readonly #inProgress = new Map<string, Promise<void>>();
  readonly #blockedOn: string[] = [];
  readonly #asked = new Set<string>();
  #held = 0;

  constructor(
    /** Passed in, because core imports this package. */
    private readonly StepgateError: new (message: string, options: { code: string }) => Error,
    private readonly onIdle: (blockedOn: readonly string[]) => void,
    /** Set for an invocation that is to end as soon as it is idle, even if it is blocked on nothing. */
    private readonly isOverdue: boolean = false,
  ) {}

  get isHeld(): boolean {
    return this.#held > 0;
  }

  once<Result>(
    key: string,
    action: () => Result | Promise<Result>,
    save: (result: Result) => unknown,
    isDeferred = false,
  ): Promise<void> {
    return this.share(`once ${key}`, async () => void (await save(await this.runAction(action, isDeferred))));
  }

  /** Two calls with one key at the same time are one call. */
  share(key: string, work: () => Promise<void>): Promise<void> {
    const shared = this.#inProgress.get(key) ?? this.hold(work().finally(() => this.#inProgress.delete(key)));
    this.#inProgress.set(key, shared);
    return shared;
  }

  /** Keeps the invocation from parking until the work settles. */
  async hold<Result>(work: Promise<Result>): Promise<Result> {
    this.#held += 1;
    try {
      return await work;
    } finally {
      this.#held -= 1;
      this.lookSoon();
    }
  }

  /** Marks the invocation as waiting for a wait or a child. */
  block(id: string): Promise<never> {
    this.#blockedOn.push(id);
    this.lookSoon();
    return new Promise(() => {});
  }

  /** Gives the executor's pending continuations their turn, then sees whether it is only waiting. */
  lookSoon(): void {
    if (this.isOverdue || this.#blockedOn.length > 0) setImmediate(() => this.isHeld || this.onIdle(this.#blockedOn));
  }

  /** The second question would get the first one's answer. */
  refuseSecondApproval(key: string): void {
    const message = `askApproval was called twice with the key "${key}". Give each question a key of its own.`;
    if (this.#asked.has(key)) throw new this.StepgateError(message, { code: "bad_executor" });
    this.#asked.add(key);
  }

  get isInsideOnce(): boolean {
    const state = actions.getStore();
    return state?.owner === this && !state.isOver;
  }

  refuseInsideOnce(call: string): void {
    if (!this.isInsideOnce) return;
    const message = `${call} was called inside once, where a step cannot park. Call it before or after.`;
    throw new this.StepgateError(message, { code: "bad_executor" });
  }

  /** Tracking would cost a deferred action more than its commit does. */
  async runAction<Result>(action: () => Result | Promise<Result>, isDeferred = false): Promise<Result> {
    if (isDeferred) return action();
    const state = { owner: this, isOver: false };
    runningActions += 1;
    try {
      return await actions.run(state, action);
    } finally {
      state.isOver = true;
      // While it is on, it slows every promise in the process.
      if (--runningActions === 0) actions.disable();
    }
  }
}
