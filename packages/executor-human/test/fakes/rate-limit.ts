/** At most `count` requests for a key in any `seconds`. Gives the seconds to wait, or 0 for a request that it counts. */
export function rateLimit(...limits: [count: number, seconds: number][]) {
  const accepted = new Map<string, number[]>();
  return (key = "") => {
    const [times, now] = [accepted.get(key) ?? [], Date.now()];
    const wait = Math.max(...limits.map(([count, seconds]) => (times.at(-count) ?? 0) + seconds * 1000 - now));
    if (wait > 0) return Math.ceil(wait / 1000);
    accepted.set(key, [...times, now]);
    return 0;
  };
}
