import type { EventSource, SourceReading, SourceRequest, SourceType } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { z } from "zod";
import { isSigned } from "./checks/compare.js";
import { requireHeader } from "./checks/headers.js";
import { secretKey, secretsIn } from "./checks/keys.js";
import { badEvent, textAt, toLabels } from "./payload.js";

const configSchema = z.strictObject({ secret: secretKey });

export const pagerduty: SourceType<z.output<typeof configSchema>> = {
  configSchema,
  create: (config): EventSource => ({
    verify(bytes, headers) {
      const header = requireHeader(headers, "X-PagerDuty-Signature", "Use a v3 webhook subscription.");
      const signatures = header.split(",").map((signature) => signature.trim());
      return isSigned(bytes, signatures, { keys: secretsIn(config.secret), prefix: "v1=" });
    },
    read,
  }),
};

function read({ body }: SourceRequest): SourceReading {
  const [kind, id] = [textAt(body, "event.event_type"), textAt(body, "event.id")];
  if (kind === "pagey.ping") return { events: [], note: "This is PagerDuty's test of the subscription." };
  if (!kind || !id) throw badEvent("Not a PagerDuty v3 event: it needs event.id and event.event_type.");

  const data = valueAt(body, ["event", "data"]);
  // A note, a responder or a status update only points to its incident, and each is news of its own.
  const isIncident = textAt(data, "type") === "incident";
  const incident = textAt(data, isIncident ? "id" : "incident.id");
  if (isIncident && !incident) throw badEvent("Not a PagerDuty v3 event: its incident has no id.");
  const status = isIncident ? textAt(data, "status") : undefined;
  const event = {
    summary: textAt(data, "title", "incident.summary", "summary") ?? kind,
    severity: textAt(data, "urgency"),
    labels: toLabels({
      event: kind,
      incident,
      status,
      service: textAt(data, "service.summary"),
      service_id: textAt(data, "service.id"),
      priority: textAt(data, "priority.summary"),
    }),
    ...(isIncident && {
      fingerprint: incident,
      resolved: kind === "incident.resolved" || status === "resolved",
      // A retried resolution can come after the incident was reopened, and must not cancel that later run.
      startsAt: textAt(body, "event.occurred_at"),
    }),
  };
  // X-Webhook-Id is not signed.
  return { events: [event], deliveryId: id };
}
