import type { EventSource, SourceReading, SourceRequest, SourceType } from "@stepgate/core";
import { valueAt } from "@stepgate/core/host";
import { z } from "zod";
import { isSigned } from "./checks/compare.js";
import { requireHeader } from "./checks/headers.js";
import { secretKey, secretsIn } from "./checks/keys.js";
import { readKind, type Shapes } from "./kind-header.js";
import { badEvent, has, textAt, toLabels } from "./payload.js";

const SHAPES: Shapes = new Map([
  ["issue", ["data.issue", "!data.activity"]],
  ["event_alert", ["data.event"]],
  ["error", ["data.error"]],
  ["metric_alert", ["data.metric_alert"]],
  ["comment", ["data.comment_id"]],
]);

/** These say that an issue is happening or is over. A comment or an assignment is news of its own. */
const OF_AN_ISSUE: readonly string[] = [
  "issue.created",
  "issue.unresolved",
  "issue.resolved",
  "event_alert.triggered",
  "error.created",
];

const configSchema = z.strictObject({ secret: secretKey });

export const sentry: SourceType<z.output<typeof configSchema>> = {
  configSchema,
  create: (config): EventSource => ({
    verify(bytes, headers) {
      const signature = requireHeader(headers, "Sentry-Hook-Signature", "Use an internal integration's webhook.");
      return isSigned(bytes, [signature], { keys: secretsIn(config.secret) });
    },
    read,
  }),
};

// Neither Request-ID nor the timestamp is signed, so the body is what names a delivery.
function read({ body, headers }: SourceRequest): SourceReading {
  if (has(body, "data.installation")) return { events: [], note: "This is about Sentry's integration itself." };
  const resource = readKind(headers, "Sentry-Hook-Resource", body, SHAPES);
  const action = textAt(body, "action");
  if (!action) throw badEvent('Not a Sentry event: it has no "action".');

  const [kind, data] = [`${resource}.${action}`, valueAt(body, ["data"])];
  const issue = textAt(data, "issue.id", "event.issue_id", "error.issue_id", "issue_id");
  const isMetric = resource === "metric_alert";
  const [family, id] = isMetric ? [resource, textAt(data, "metric_alert.id")] : ["issue", issue];
  const isOfIncident = isMetric || OF_AN_ISSUE.includes(kind);
  if (isOfIncident && !id) throw badEvent(`Not a Sentry event: this ${kind} has no id for its ${family}.`);
  const resolved = isOfIncident && action === "resolved";
  const event = {
    summary: textAt(data, "description_title", "issue.title", "event.title", "error.title", "comment") ?? kind,
    severity: isMetric && !resolved ? action : textAt(data, "issue.level", "event.level", "error.level"),
    labels: toLabels({
      event: kind,
      resource,
      action,
      issue,
      project: textAt(data, "issue.project.slug", "project_slug", "metric_alert.projects.0"),
      project_id: textAt(data, "issue.project.id", "event.project", "error.project"),
      environment: textAt(data, "event.environment", "error.environment", "metric_alert.alert_rule.environment"),
      rule: textAt(data, "triggered_rule", "metric_alert.alert_rule.name"),
    }),
    // Issues and metric alerts are numbered apart.
    fingerprint: isOfIncident ? `${family}:${id}` : undefined,
    resolved,
  };
  return { events: [event] };
}
