import type { Logger } from "@stepgate/core";

const QUIET_MS = 60_000;
const MAX_LENGTH = 1000;

/** A sender seldom shows the reply to anyone, so the operator has to be able to find a refusal in the log. */
export class RefusalLog {
  readonly #quiet = new Map<string, { readonly until: number; skipped: number }>();

  constructor(
    private readonly logger: Logger,
    private readonly mask: (text: string) => string,
  ) {}

  write(cause: string, fields: Readonly<Record<string, unknown>>): void {
    // Node's message quotes the body, which may hold secrets.
    const text = this.mask(cause.replace(/^(The body is not JSON in UTF-8):.*/s, "$1."));
    this.logger.warn(`An event was refused: ${text.slice(0, MAX_LENGTH)}`, fields);
  }

  /**
   * For what anyone can cause. Each source and status has its own line a minute, so that a flood of one kind hides no
   * other. `source` must be a name from the config.
   */
  writeSparingly(cause: string, source: string | undefined, status: number): void {
    const key = `${status} ${source ?? ""}`;
    const last = this.#quiet.get(key);
    if (last && performance.now() < last.until) {
      last.skipped += 1;
      return;
    }
    this.#quiet.set(key, { until: performance.now() + QUIET_MS, skipped: 0 });
    this.write(cause, { source, skipped: last?.skipped || undefined });
  }
}
