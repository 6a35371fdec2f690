import fc from "fast-check";
import { expect, test } from "vitest";
import { OutputLog } from "../src/tools/output-log.js";

test("pages add up to the text, however its bytes arrive", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", minLength: 1 }), fc.integer({ min: 1000, max: 40_000 }), (unit, step) => {
      const bytes = Buffer.from(unit.repeat(3000));
      const log = new OutputLog();
      let [text, cursor] = ["", 0];
      for (let at = 0; cursor < bytes.length; at += step) {
        log.append(bytes.subarray(at, at + step));
        const page = log.read(cursor, false);
        [text, cursor] = [text + page.text, page.cursor];
      }
      expect(text === bytes.toString()).toBe(true);
    }),
    { seed: 4, numRuns: 50 },
  );
});

test("only the last megabyte is kept", () => {
  const log = new OutputLog();
  const all = Buffer.from(Array.from({ length: 700_000 }, (_, index) => index).join("\n"));
  for (let at = 0; at < all.length; at += 70_001) log.append(all.subarray(at, at + 70_001));
  const dropped = all.length - 2 ** 20;
  expect(log.read(0, true)).toEqual({
    dropped,
    cursor: dropped + 16_384,
    text: all.toString("utf8", dropped, dropped + 16_384),
  });
});
