import { STATUS_CODES } from "node:http";
import { StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { type ErrorKind, isStepgateError } from "@stepgate/core";
import { toStepgateError } from "@stepgate/core/host";
import { cut } from "../wording.js";

const QUOTED_CHARACTERS = 500;

/** Why a request to an MCP server failed, in whole sentences. */
export function explainFailure(error: unknown): { readonly reason: string; readonly kind: ErrorKind } {
  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0;
  const { message } = toStepgateError(error);
  if (error instanceof McpError && error.code === ErrorCode.RequestTimeout)
    return { reason: `${sentence(message)} If it needs longer, raise its timeout_seconds.`, kind: "retryable" };
  if (status < 300) return { reason: sentence(message), kind: isStepgateError(error) ? error.kind : "retryable" };

  // The SDK's message has the body, which may be empty, and not the status.
  const body = message
    .replace(/^.*?Error POSTing to endpoint:/, "")
    .replace(/\s+/g, " ")
    .trim();
  const answer = `It answered HTTP ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  const reason = sentence(body ? `${answer}: ${cut(body, QUOTED_CHARACTERS)}` : answer);
  return status === 401 || status === 403
    ? { reason: `${reason} Its headers need a token that it accepts.`, kind: "permanent" }
    : { reason, kind: "retryable" };
}

function sentence(text: string): string {
  return `${text.replace(/\.$/, "")}.`;
}
