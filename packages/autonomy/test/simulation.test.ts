import { expect, it } from "vitest";
import { Approval, seededRandom, TERMS } from "./helpers.js";

// A loose certainty makes wrong thresholds common enough to count in a short test. The benchmark has the real terms.
it("earns a threshold that is just above the bound as rarely as it should, and no more rarely", () => {
  const random = seededRandom(18);
  const histories = Array.from({ length: 5000 }, () => {
    const approval = new Approval({ ...TERMS, max_error: 0.4, certainty: 0.5 });
    for (let left = 40; left > 0 && !approval.threshold; left--) approval.answer(approval.open(), random() < 0.41);
    return approval.threshold;
  });
  // Summed exactly over all histories, 48 are expected, give or take 7. Half the bar gives 121, and twice the bar 24.
  const broken = histories.filter(Boolean).length;
  expect(broken).toBeGreaterThan(33);
  expect(broken).toBeLessThan(70);
});

it("keeps the sample fair while people answer every case below the threshold and few above it", () => {
  // From 0.9 up nobody rejects. From 0.5 up 21% are rejected, but only if both bands are sampled alike.
  const random = seededRandom(18);
  const approval = new Approval();
  const low = { trust: 0.5 };
  approval.approve(33);
  for (let left = 20_000; left > 0; left--) {
    const isLow = random() < 0.5;
    const opened = approval.open({ ...(isLow && low), draw: random() });
    if (opened.route !== "autonomy") approval.answer(opened, isLow && random() < 0.42);
  }
  const [all] = approval.progress.thresholds;
  expect(approval.threshold).toBe(0.9);
  expect(all.rejections / all.answers).toBeCloseTo(0.21, 1);
});
