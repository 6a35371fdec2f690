import { createHash } from "node:crypto";
import type { JsonObject, JsonValue } from "@stepgate/core";
import { z } from "zod";
import type { EventOptions } from "../api/options.js";
import { share } from "../shared-parts.js";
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
  const truncated = typeof group.truncatedAlerts === "number" ? group.truncatedAlerts : 0;
  const forAll = strategy === "each" && alerts.length > 1 ? share : <Value>(value: Value): Value => value;
  const [allAlerts, payload] = [forAll(alerts), forAll(raw)];
  const shared = {
    group_labels: forAll(withoutNulls(group.groupLabels)),
    common_labels: forAll(withoutNulls(group.commonLabels)),
    common_annotations: forAll(withoutNulls(group.commonAnnotations)),
  };
  const statusOf = (alert: Alert): string => alert.status ?? group.status ?? "firing";
  const toIncoming = (alert: Alert): Incoming => {
    const [labels, annotations] = [withoutNulls(alert.labels), withoutNulls(alert.annotations)];
    const identity = alert.fingerprint || hashLabels(labels);
    const metadata = {
      status: statusOf(alert),
      strategy,
      annotations,
      ...shared,
      external_url: group.externalURL ?? null,
      alert_count: alerts.length,
      starts_at: alert.startsAt ?? null,
      ends_at: alert.endsAt ?? null,
      alerts: allAlerts,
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
      raw: payload,
    };
    return { event, identity, episode: alert.startsAt ?? null, resolved: statusOf(alert) === "resolved", truncated };
  };

  if (strategy === "each") return alerts.map(toIncoming);
  const rank = (alert: Alert): number => {
    const known = SEVERITIES.indexOf(alert.labels?.severity?.toLowerCase() ?? "");
    return (statusOf(alert) === "resolved" ? 10 : 0) + (known === -1 ? SEVERITIES.length : known);
  };
  const ranked = alerts.toSorted((a, b) => rank(a) - rank(b));
  if (strategy === "most_severe")
    return ranked.map((alert, index) => ({ ...toIncoming(alert), isFallback: index > 0 }));
  return [
    toIncoming({
      ...alerts[0],
      status: group.status ?? ranked[0]?.status,
      labels: group.commonLabels,
      annotations: group.commonAnnotations,
      fingerprint: group.groupKey,
    }),
  ];
}

function hashLabels(labels: Readonly<Record<string, string>>): string {
  const sorted = Object.entries(labels).sort(([a], [b]) => (a < b ? -1 : 1));
  return createHash("sha256").update(JSON.stringify(sorted)).digest("hex").slice(0, 16);
}
