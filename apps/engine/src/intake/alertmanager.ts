import { createHash } from "node:crypto";
import type { JsonObject, JsonValue } from "@stepgate/core";
import { z } from "zod";
import type { EventOptions } from "../api/options.js";
import { type Incoming, readPayload, withoutNulls } from "./incoming.js";

const pairs = z.record(z.string(), z.string().nullable()).nullish();
const text = z.string().nullish();
const status = z.enum(["firing", "resolved"]).nullish();

const alertSchema = z.looseObject({
  status,
  labels: pairs,
  annotations: pairs,
  startsAt: text,
  endsAt: text,
  fingerprint: text,
});
const groupSchema = z.looseObject({
  status,
  groupKey: text,
  groupLabels: pairs,
  commonLabels: pairs,
  commonAnnotations: pairs,
  externalURL: text,
  alerts: z.array(alertSchema).min(1),
});

type Alert = z.output<typeof alertSchema>;

const SEVERITIES = ["critical", "warning", "info"];

export async function readAlertmanager(
  raw: JsonValue,
  strategy: NonNullable<EventOptions["strategy"]>,
): Promise<Incoming[]> {
  const group = await readPayload(groupSchema, raw, "an Alertmanager notification");
  const { alerts } = group;
  const statusOf = (alert: Alert): string => alert.status ?? group.status ?? "firing";
  const toIncoming = (alert: Alert): Incoming => {
    const [labels, annotations] = [withoutNulls(alert.labels), withoutNulls(alert.annotations)];
    const identity = alert.fingerprint || hashLabels(labels);
    const metadata = {
      status: statusOf(alert),
      strategy,
      annotations,
      group_labels: withoutNulls(group.groupLabels),
      common_labels: withoutNulls(group.commonLabels),
      common_annotations: withoutNulls(group.commonAnnotations),
      external_url: group.externalURL ?? null,
      alert_count: alerts.length,
      starts_at: alert.startsAt ?? null,
      ends_at: alert.endsAt ?? null,
      alerts,
    } as JsonObject;
    const summary = annotations.summary || annotations.description || null;
    const event = {
      source: "alertmanager",
      pipeline: labels.pipeline || null,
      severity: labels.severity ?? null,
      summary,
      labels,
      metadata,
      fingerprint: `${identity}:${statusOf(alert)}`,
      raw,
    };
    return { event, identity, episode: alert.startsAt ?? null, resolved: statusOf(alert) === "resolved" };
  };

  if (strategy === "each") return alerts.map(toIncoming);
  const rank = (alert: Alert): number => {
    const known = SEVERITIES.indexOf(alert.labels?.severity?.toLowerCase() ?? "");
    return (statusOf(alert) === "resolved" ? 10 : 0) + (known === -1 ? SEVERITIES.length : known);
  };
  const chosen = alerts.reduce((best, alert) => (rank(alert) < rank(best) ? alert : best));
  if (strategy === "common_labels") {
    const [first = chosen] = alerts;
    return [
      toIncoming({
        ...first,
        status: group.status ?? chosen.status,
        labels: group.commonLabels,
        annotations: group.commonAnnotations,
        fingerprint: group.groupKey,
      }),
    ];
  }
  const passedOver = alerts.filter((alert) => alert !== chosen && statusOf(alert) === "resolved");
  return [toIncoming(chosen), ...passedOver.map((alert) => ({ ...toIncoming(alert), onlyCancels: true }))];
}

function hashLabels(labels: Readonly<Record<string, string>>): string {
  const sorted = Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash("sha256").update(JSON.stringify(sorted)).digest("hex").slice(0, 16);
}
