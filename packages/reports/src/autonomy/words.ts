// Numbers and names as the sentences give them.

export function count(amount: number, noun?: string): string {
  return `${amount.toLocaleString("en-US")}${noun ? ` ${noun}${amount === 1 ? "" : "s"}` : ""}`;
}

/** An estimate, rounded up to two figures. */
export function roughly(amount: number): number {
  const unit = 10 ** Math.max(0, String(Math.ceil(amount)).length - 2);
  return Math.max(1, Math.ceil(amount / unit) * unit);
}

/** A share from the pipeline, which must not be rounded. */
export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(10))}%`;
}

export function nameOf(actor: string): string {
  return actor.replace(/^guest:(.*)$/s, "$1 (not signed in)");
}
