import type { Logger } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import { RecentMap } from "../telemetry/recent-map.js";
import type { Caller } from "./roles.js";

const QUIET_MS = 8 * 3_600_000;
const REMEMBERED_USERS = 10_000;

/** A proxy names its user in every request, so only the first of a working day is recorded as a sign-in. */
export function auditProxyUsers(engine: Engine, logger: Logger): (caller: Caller) => void {
  const quietUntil = new RecentMap<number>(REMEMBERED_USERS);
  return ({ name = "" }) => {
    if ((quietUntil.get(name) ?? 0) > Date.now()) return;
    quietUntil.set(name, Date.now() + QUIET_MS);
    engine.recordAudit("sign_in", { user: name, via: "proxy" }).catch((error: Error) => {
      quietUntil.set(name, 0);
      logger.warn(engine.mask(`The sign-in of ${name} is not in the audit log yet: ${error.message}`));
    });
  };
}
