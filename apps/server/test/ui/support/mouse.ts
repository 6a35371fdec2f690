import { setTimeout as sleep } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import { expect } from "vitest";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

export async function centreOf(target: Locator): Promise<Point> {
  const box = await target.boundingBox();
  if (!box) throw new Error(`${target} is not on the screen.`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Waits until the target takes clicks, and says where it is. A trial click would scroll the page while it waits. */
export async function aimAt(target: Locator): Promise<Point> {
  await target.waitFor();
  const isHeld = () =>
    target.evaluate((element) => element.ownerDocument.defaultView?.getComputedStyle(element).pointerEvents === "none");
  await expect.poll(isHeld, { timeout: 30_000 }).toBe(false);
  return centreOf(target);
}

/**
 * Two clicks on one spot of the screen, whatever is there by then. The second waits for the clock alone, as a finger
 * does. Each calls itself a first click, as taps do, so the page cannot tell from the event that they are a pair.
 */
export async function clickTwice(page: Page, point: Point, delayMs: number): Promise<void> {
  const session = await page.context().newCDPSession(page);
  const click = () =>
    (["mousePressed", "mouseReleased"] as const).map((type) =>
      session.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1 }),
    );
  await Promise.all([...click(), sleep(delayMs).then(() => Promise.all(click()))]);
}
