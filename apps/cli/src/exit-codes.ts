import type { RunStatus } from "@stepgate/core";

export const EXIT = { ok: 0, failed: 1, usage: 2, gated: 3, waiting: 4 } as const;

export const EXIT_BY_STATUS: Readonly<Record<RunStatus, number>> = {
  completed: EXIT.ok,
  stopped: EXIT.ok,
  failed: EXIT.failed,
  cancelled: EXIT.failed,
  interrupted: EXIT.failed,
  escalated: EXIT.gated,
  aborted: EXIT.gated,
  queued: EXIT.waiting,
  running: EXIT.waiting,
  waiting: EXIT.waiting,
};
