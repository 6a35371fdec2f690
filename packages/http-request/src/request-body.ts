import { type RenderRequest, type RunContext, StepgateError } from "@stepgate/core";
import type { BodyMaker } from "./http-client.js";
import { encodeParameters, type Parameters } from "./parameters.js";
import type { RequestConfig } from "./request-config.js";

export const FORM_TYPE = "application/x-www-form-urlencoded";

/** A message to people is masked. A request that a system acts on is not. */
export interface Audience {
  readonly mask: boolean;
}

export interface RequestBody {
  readonly text: string;
  readonly contentType: string;
}

/** Renders a body that is written as text, with each value escaped for the content type. A blank template is no body. */
export function renderBody(
  template: string,
  contentType: string,
  context: RunContext,
  { mask }: Audience,
): RequestBody | undefined {
  if (template.trim() === "") return undefined;
  const mode = escapeModeFor(contentType);
  try {
    // In a form, the line break that ends a YAML block would become part of the last value.
    return { text: context.render(mode === "form" ? template.trim() : template, { escape: mode, mask }), contentType };
  } catch (cause) {
    if (!(cause instanceof Error && cause.message.includes("not valid JSON"))) throw cause;
    const fix = "If it is not meant to be JSON, set content_type to what it is, such as text/plain.";
    throw new StepgateError(`The body was not sent. ${cause.message} ${fix}`, { code: "bad_body", cause });
  }
}

export function formBody(form: Parameters, context: RunContext, { mask }: Audience): BodyMaker {
  return (contentType = FORM_TYPE) => ({
    text: encodeParameters("form", form, context, { env: true, mask }),
    contentType,
  });
}

/** How the values in a body will be escaped, if the config names its content type. */
export function bodyEscape({ headers, content_type }: RequestConfig): RenderRequest["escape"] {
  const type = Object.entries(headers).findLast(([name]) => /^content-type$/i.test(name))?.[1] ?? content_type;
  return type === undefined ? undefined : escapeModeFor(type);
}

function escapeModeFor(contentType: string): RenderRequest["escape"] {
  const type = contentType.replace(/;.*/, "").trim().toLowerCase();
  if (/[/+]json$/.test(type) || type.startsWith("application/x-amz-json-")) return "json";
  if (/[/+-](ndjson|jsonl|jsonlines)$/.test(type)) return "ndjson";
  if (type === FORM_TYPE) return "form";
  return /[/+]xml$|^text\/html$/.test(type) ? "html" : "none";
}
