import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { chatError } from "../src/chat/chat-error.js";
import { Pacer } from "../src/chat/pacer.js";
import { rateLimit } from "./fakes/rate-limit.js";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const within = (seconds, kind = "approval") => ({ kind, until: Date.now() + seconds * 1000 });

it("keeps its order through a limit for each minute, at the cost of one refusal a minute", async () => {
  const [pacer, limit] = [new Pacer(1000), rateLimit([1, 1], [20, 60])];
  const [taken, refused] = [[], []];
  for (let index = 0; index < 50; index++) {
    void pacer.run(within(3600), async () => {
      const seconds = limit();
      (seconds ? refused : taken).push(index);
      if (seconds) throw chatError("Slow down.", true, seconds);
    });
  }
  await vi.advanceTimersByTimeAsync(130_000);
  expect([taken, refused]).toEqual([Array.from({ length: 50 }, (_, index) => index), [20, 40]]);
});

it("lets a notification past a flood of approvals", async () => {
  const [pacer, kinds] = [new Pacer(1000), []];
  const send = (turn) => pacer.run(turn, async () => kinds.push(turn.kind));
  for (let index = 0; index < 100; index++) void send(within(3600));
  void send(within(4, "notification"));
  await vi.advanceTimersByTimeAsync(3000);
  expect(kinds).toEqual(["approval", "approval", "notification", "approval"]);
});

it("pauses the whole line for a 429, and turns away those who cannot wait that long", async () => {
  const pacer = new Pacer(1000);
  const request = vi.fn(async () => "sent").mockRejectedValueOnce(chatError("Slow down.", true, 30));
  const results = Promise.allSettled([pacer.run(within(60), request), pacer.run(within(4, "notification"), request)]);
  await vi.advanceTimersByTimeAsync(29_000);
  expect(request).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(1000);
  expect(await results).toMatchObject([
    { value: "sent" },
    { reason: { message: "Slow down.", retryAfterSeconds: 30 } },
  ]);
});

it("does not hold the line for a request that hangs", async () => {
  const pacer = new Pacer(1000);
  void pacer.run(within(60), () => new Promise(() => {}));
  const second = pacer.run(within(60), async () => "sent");
  await vi.advanceTimersByTimeAsync(2000);
  expect(await second).toBe("sent");
});
