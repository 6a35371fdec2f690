import type { EventSource, SourceEvent, SourceReading, SourceRequest, SourceType } from "@stepgate/core";
import { isRecord } from "@stepgate/core/host";
import { parseLossless } from "@stepgate/json-fields";
import { z } from "zod";
import { isSigned } from "./checks/compare.js";
import { headerOf, requireHeader, unverified } from "./checks/headers.js";
import { secretKey, secretsIn } from "./checks/keys.js";
import { readKind, type Shapes } from "./kind-header.js";
import { badEvent, has, textAt, toLabels } from "./payload.js";

/** The kinds that pipelines usually act on. Each rule holds for Gitea's bodies too. */
const SHAPES: Shapes = new Map([
  ["push", ["ref", "after", "!action"]],
  ["create", ["ref_type", "master_branch or sha"]],
  ["delete", ["ref_type", "!master_branch", "!sha"]],
  ["release", ["release"]],
  ["issues", ["issue", "!comment"]],
  ["issue_comment", ["issue", "comment"]],
  ["pull_request", ["pull_request", "!comment", "!review", "!thread"]],
  ["deployment", ["deployment", "!deployment_status", "!workflow_job"]],
  ["deployment_status", ["deployment_status"]],
  ["workflow_run", ["workflow_run", "!deployment", "!requestor"]],
  ["workflow_job", ["workflow_job"]],
  ["dependabot_alert", ["alert.dependency"]],
  ["code_scanning_alert", ["alert.rule"]],
  ["secret_scanning_alert", ["alert", "!alert.dependency", "!alert.rule", "!alert.affected_range", "!location"]],
]);

const ALERTS: readonly string[] = ["dependabot_alert", "code_scanning_alert", "secret_scanning_alert"];
const OPENS: readonly string[] = ["created", "reopened", "reopened_by_user", "auto_reopened", "reintroduced"];
const CLOSES: readonly string[] = ["fixed", "dismissed", "auto_dismissed", "closed_by_user", "resolved", "revoked"];

const TITLES: readonly string[] = [
  "pull_request.title",
  "issue.title",
  "discussion.title",
  "release.tag_name",
  "deployment.environment",
  "workflow_job.name",
  "workflow_run.name",
  "check_run.name",
  "alert.security_advisory.summary",
  "alert.rule.description",
  "alert.secret_type",
  "ref",
];

const configSchema = z.strictObject({ secret: secretKey });

export const github: SourceType<z.output<typeof configSchema>> = {
  configSchema,
  create: (config): EventSource => ({
    verify(bytes, headers) {
      const signature = requireHeader(headers, "X-Hub-Signature-256", "Give the webhook a secret in its settings.");
      if (isSigned(bytes, [signature], { keys: secretsIn(config.secret), prefix: "sha256=" })) return true;
      // Checking that signature would mean parsing a body that nobody has vouched for yet.
      if (headerOf(headers, "X-Gitea-Event") && headerOf(headers, "Content-Type")?.includes("form"))
        throw unverified(
          "Gitea does not sign a form as it sends it. Set the webhook's content type to application/json.",
        );
      return false;
    },
    read,
  }),
};

// X-GitHub-Delivery is not signed, so the body is what names a delivery.
function read(request: SourceRequest): SourceReading {
  const body = unwrap(request.body);
  // Also told by the body, because a ping is never remembered, and could come back under any header.
  if (has(body, "zen") || headerOf(request.headers, "X-GitHub-Event") === "ping")
    return { events: [], note: "This is GitHub's test of the webhook." };
  const resource = readKind(request.headers, "X-GitHub-Event", body, SHAPES);
  const [action, repository] = [textAt(body, "action"), textAt(body, "repository.full_name")];
  const kind = action ? `${resource}.${action}` : resource;
  const title = textAt(body, ...TITLES);
  const event = {
    summary: `${kind}${repository ? ` in ${repository}` : ""}${title ? `: ${title}` : ""}`,
    severity: textAt(
      body,
      "alert.security_advisory.severity",
      "alert.rule.security_severity_level",
      "alert.rule.severity",
    ),
    labels: toLabels({
      event: kind,
      resource,
      action,
      repository,
      sender: textAt(body, "sender.login"),
      conclusion: textAt(body, `${resource}.conclusion`),
      ...refOf(resource, body),
    }),
    metadata: body,
    ...(ALERTS.includes(resource) && incidentOf(action ?? "", body)),
  };
  return { events: [event] };
}

/** A webhook that is set to send a form has its JSON in the field `payload`. */
function unwrap(sent: unknown): Record<string, unknown> {
  const isForm = isRecord(sent) && typeof sent.payload === "string" && Object.keys(sent).length === 1;
  const body = isForm ? parseLossless(String(sent.payload)) : sent;
  if (isRecord(body)) return body;
  throw badEvent("Not a GitHub event: the body must be a JSON object.");
}

function refOf(resource: string, body: unknown): { readonly branch?: string; readonly tag?: string } {
  if (resource === "workflow_run") {
    // Anyone can call a branch of their fork "main".
    const isOwn = textAt(body, "workflow_run.head_repository.id") === textAt(body, "repository.id");
    return isOwn ? { branch: textAt(body, "workflow_run.head_branch") } : {};
  }
  if (resource === "release") return { tag: textAt(body, "release.tag_name") };
  if (!["push", "create", "delete"].includes(resource)) return {};
  const [, folder, name] = /^(?:refs\/(heads|tags)\/)?(.*)$/s.exec(textAt(body, "ref") ?? "") ?? [];
  const type = textAt(body, "ref_type") ?? folder;
  if (type === "branch" || type === "heads") return { branch: name };
  return type === "tag" || type === "tags" ? { tag: name } : {};
}

/**
 * Only a security alert is an incident. Two pushes to one pull request are two pieces of work, and its closing is
 * something to act on, which a resolved event by default is not.
 */
function incidentOf(action: string, body: unknown): Pick<SourceEvent, "fingerprint" | "resolved"> {
  // Code scanning says "fixed" for each branch, also while the alert is open on another.
  const resolved = CLOSES.includes(action) && textAt(body, "alert.state") !== "open";
  return resolved || OPENS.includes(action) ? { fingerprint: textAt(body, "alert.html_url"), resolved } : {};
}
