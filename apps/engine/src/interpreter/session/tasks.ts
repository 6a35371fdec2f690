import type { Session } from "./session.js";

interface Parked {
  readonly isReady: () => boolean;
  readonly wakeAt: number | undefined;
  readonly resume: () => void;
}

/** The steps that a session has in hand. It parks and wakes them, and closes the session once all of them wait. */
export class Tasks {
  /** Whether a pause has held a step back. Such a step has no row, so no later session can go on from this one's progress. */
  hasHeld = false;
  readonly #held = new Set<string>();
  readonly #parked = new Map<string, Parked>();
  #busy = 1;
  #resumeGroup: (() => void) | undefined;
  #refreshing: "no" | "yes" | "again" = "no";
  #disarm: (() => void) | undefined;

  constructor(private readonly session: Session) {}

  /** Runs a branch beside the others. */
  spawn(work: () => Promise<void>): void {
    this.#busy += 1;
    work().then(
      () => {
        this.#wakeGroup();
        this.#leave();
      },
      (error: unknown) => this.session.lifecycle.fail(error),
    );
  }

  /** Resolves when a `poke` finds the step ready or due. If the run leaves memory first, it never does. */
  park(step: string, isReady: () => boolean, wakeAt: number | undefined): Promise<void> {
    return new Promise((resume) => {
      this.#parked.set(step, { isReady, wakeAt, resume });
      this.session.history.agenda.setTimer(step, wakeAt);
      this.#leave();
      this.arm();
    });
  }

  /** Parks a step that a pause holds back, until there is any news. */
  hold(step: string, wakeAt: number | undefined): Promise<void> {
    this.hasHeld = true;
    this.#held.add(step);
    return this.park(step, () => true, wakeAt);
  }

  /** Resolves when a branch has ended, or one with no task is due. */
  parkGroup(): Promise<void> {
    return new Promise((resume) => {
      this.#resumeGroup = resume;
      this.#leave();
    });
  }

  /** Leaves the caller's step to a later session. */
  abandon(): Promise<never> {
    this.#leave();
    return never();
  }

  poke(now: number): void {
    const { agenda } = this.session.history;
    for (const step of agenda.takeDue(now)) {
      const parked = this.#parked.get(step);
      if (!parked) {
        agenda.unattended.add(step);
        this.#wakeGroup();
      } else if (parked.isReady() || (parked.wakeAt !== undefined && parked.wakeAt <= now)) {
        this.#parked.delete(step);
        this.#busy += 1;
        parked.resume();
      } else agenda.setTimer(step, parked.wakeAt);
    }
    this.arm();
  }

  /** Reads what has happened to the run's waits and children. That uses up its wake-up, so every step must hear of it. */
  async sync(): Promise<void> {
    const { session } = this;
    const { history, services, lease, lifecycle } = session;
    const now = session.now();
    const news = await session.consult(services.journal.refresh(lease, history.cursor, now));
    history.update(news);
    for (const step of this.#held) history.agenda.markDue(step);
    this.#held.clear();
    services.act(news.effects);
    if (lifecycle.followsWaits) this.poke(now);
  }

  /** A `sync` for news from outside. Those that are asked for meanwhile become one. */
  async refresh(): Promise<void> {
    if (!this.session.lifecycle.followsWaits) return;
    if (this.#refreshing !== "no") {
      this.#refreshing = "again";
      return;
    }
    this.#busy += 1;
    do {
      this.#refreshing = "yes";
      await this.sync();
    } while (this.#refreshing !== "yes");
    this.#refreshing = "no";
    this.#leave();
  }

  /** While other tasks keep the run in memory, a parked step needs a timer of its own. */
  arm(): void {
    const { lifecycle, history, clock } = this.session;
    const wakeAt = lifecycle.followsWaits ? history.agenda.wakeAt : undefined;
    this.#disarm?.();
    this.#disarm = wakeAt === undefined ? undefined : clock.at(wakeAt, () => void this.refresh());
  }

  #wakeGroup(): void {
    if (!this.#resumeGroup) return;
    this.#busy += 1;
    this.#resumeGroup();
    this.#resumeGroup = undefined;
  }

  #leave(): void {
    this.#busy -= 1;
    if (this.#busy === 0) this.session.lifecycle.close();
  }
}

/** For code whose run has left memory. It is no exception, so nothing can catch it and carry on. */
export function never(): Promise<never> {
  return new Promise(() => {});
}
