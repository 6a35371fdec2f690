import { setTimeout as sleep } from "node:timers/promises";

/** How long a server gets to show that it goes on with a run. Nothing else tells whether one is running. */
const TAKE_UP_MS = 1500;

/** Gives whether `hasMoved` came true in that time. */
export async function isTakenUp(hasMoved: () => Promise<boolean>): Promise<boolean> {
  const giveUpAt = Date.now() + TAKE_UP_MS;
  while (!(await hasMoved())) {
    if (Date.now() >= giveUpAt) return false;
    await sleep(50);
  }
  return true;
}
