export function count(value: number): string {
  // The default of three decimals would show a small `max_age_days` as 0.
  return value.toLocaleString("en-US", { maximumSignificantDigits: 15 });
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Such as "3 more runs". */
export function more(value: number, noun: string): string {
  return plural(value, `more ${noun}`);
}

/** With as many digits as it takes for 89.96% not to look like the 90% that it is `comparedWith`. */
export function percent(share: number, comparedWith: number = share): string {
  const round = (value: number, digits: number): number => Number((100 * value).toFixed(digits));
  if (share === comparedWith) return `${round(share, 8)}%`;
  const showsSide = (digits: number): boolean =>
    Math.sign(round(share, digits) - round(comparedWith, 8)) === Math.sign(share - comparedWith);
  return `${round(share, [0, 1, 2, 4].find(showsSide) ?? 8)}%`;
}

/** Takes off binary rounding, by which the mean of 0.7 and 0.9 is just under 0.8. */
export function tidy(value: number): number {
  return Number(value.toFixed(10));
}
