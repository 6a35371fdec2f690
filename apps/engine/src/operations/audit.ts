import type { JsonObject } from "@stepgate/core";
import { toPlainData } from "@stepgate/core/host";
import type { Actor, AuditEntry } from "../api/audit.js";
import type { AuditFilter } from "../api/queries.js";
import type { WriteRecorder } from "../files/file-store.js";
import { authorOf } from "../interpreter/session/author.js";
import type { Runtime } from "../worker/runtime.js";
import { readTimeRange } from "./time-range.js";

export function listAudit({ journal, services }: Runtime, filter: AuditFilter): Promise<AuditEntry[]> {
  const { since, until } = readTimeRange(filter, services.clock.now());
  return journal.listAudit({ ...filter, since, until });
}

export function recordAudit(
  { journal, services }: Runtime,
  action: string,
  actor: Actor | undefined,
  given: JsonObject = {},
  pipeline?: string,
): Promise<void> {
  const detail = services.variables.secrets.mask(toPlainData(given, "The detail", services.limits)) as JsonObject;
  return journal.audit({ ...authorOf(services, actor), action, pipeline, detail }, services.clock.now());
}

export function writeRecorder(runtime: Runtime, actor: Actor | undefined): WriteRecorder {
  return (action, detail, pipeline) => recordAudit(runtime, action, actor, detail, pipeline);
}
