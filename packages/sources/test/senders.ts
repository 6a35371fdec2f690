// For each type: an entry, a typical payload, and how its sender signs a body.
import { hmac, now, SECRET, WHSEC } from "./helpers.js";

const sender = (entry, payload, headersFor) => ({
  entry,
  payload,
  sign(data = payload, options = {}) {
    const body = typeof data === "string" || data instanceof Uint8Array ? data : JSON.stringify(data);
    const digest = (preamble = "", encoding = "hex") =>
      hmac(Buffer.concat([Buffer.from(preamble), Buffer.from(body)]), options.secret ?? SECRET, encoding);
    return { body, headers: headersFor(digest, options) };
  },
});

export const github = sender(
  (secret = SECRET) => ({ type: "github", secret }),
  { ref: "refs/heads/main", after: "abc", repository: { full_name: "acme/shop" }, sender: { login: "ada" } },
  (digest, { kind = "push" }) => ({
    "X-Hub-Signature-256": `sha256=${digest()}`,
    "X-GitHub-Event": kind,
    "X-GitHub-Delivery": "d1",
  }),
);

export const grafanaAlert = (host, more = {}) => ({
  status: "firing",
  labels: { alertname: "DiskFull", severity: "critical", host },
  annotations: {},
  startsAt: "2026-03-01T10:00:00Z",
  fingerprint: `print-${host}`,
  values: { A: 97 },
  ...more,
});

export const grafana = sender(
  (secret = SECRET) => ({ type: "grafana", secret, timestamp_header: "X-Time" }),
  { version: "1", orgId: 1, title: "[FIRING:1] DiskFull", status: "firing", alerts: [grafanaAlert("db-1")] },
  (digest, { time = now() }) => ({ "X-Grafana-Alerting-Signature": digest(`${time}:`), "X-Time": String(time) }),
);

export const pagerdutyEvent = (id, event_type, data = {}, occurred_at = "2026-03-01T10:00:00Z") => ({
  event: { id, event_type, occurred_at, data: { id: "Q1", type: "incident", title: "Shop down", ...data } },
});

export const pagerduty = sender(
  (secret = SECRET) => ({ type: "pagerduty", secret }),
  pagerdutyEvent("e1", "incident.triggered"),
  (digest) => ({ "X-PagerDuty-Signature": `v1=${digest()}`, "X-Webhook-Id": "d1" }),
);

export const sentry = sender(
  (secret = SECRET) => ({ type: "sentry", secret }),
  {
    action: "created",
    data: { issue: { id: "7", title: "TypeError", level: "error", project: { id: "2", slug: "shop" } } },
  },
  (digest, { kind = "issue" }) => ({
    "Sentry-Hook-Signature": digest(),
    "Sentry-Hook-Resource": kind,
    "Request-ID": "d1",
  }),
);

const toWhsec = (secret) =>
  Array.isArray(secret)
    ? secret.map(toWhsec)
    : secret.trim() && !secret.startsWith("$")
      ? `whsec_${btoa(secret)}`
      : secret;

export const standard_webhooks = sender(
  (secret) => ({ type: "standard_webhooks", secret: secret === undefined ? WHSEC : toWhsec(secret) }),
  { type: "invoice.failed", data: { id: "in_1" } },
  (digest, { time = now(), id = "msg_1" }) => ({
    "webhook-id": id,
    "webhook-timestamp": String(time),
    "webhook-signature": `v1,${digest(`${id}.${time}.`, "base64")}`,
  }),
);

export const custom = sender(
  (secret = SECRET) => ({
    type: "custom",
    verify: { hmac_sha256: secret, header: "X-Signature", prefix: "sha256=" },
    each: "body.checks",
    summary: "{{ item.name }}",
    fingerprint: "{{ item.id }}",
    resolved_when: 'item.state == "up"',
  }),
  { checks: [{ id: 1, name: "shop", state: "down" }] },
  (digest) => ({ "X-Signature": `sha256=${digest()}`, "X-Delivery": "d1" }),
);

export const SENDERS = Object.entries({ custom, github, grafana, pagerduty, sentry, standard_webhooks });
