import { lenient, showUrl } from "@stepgate/agent-socket";
import { type AgentDetail, type AgentSummary, StepgateError } from "@stepgate/core";
import { z } from "zod";
import { type GatewaySettings, restUrlOf, SECTION, tokenRefused } from "./settings.js";

const MAX_REPLY_BYTES: number = 10 * 1024 * 1024;
/** Less than a page waits, so that a file which never comes does not take the other with it. */
const FILE_SECONDS = 8;

const names = lenient(z.array(z.string()));
const tools = lenient(z.array(z.union([z.string(), z.unknown().transform(describeScoped)])));
const agentsSchema = z.object({
  agents: z.array(z.object({ name: z.string(), model: lenient(z.string()), model_fallbacks: names, tools })),
});
const fileSchema = z.object({ content: z.string().nullable() });

export async function listAgents(settings: GatewaySettings, signal: AbortSignal): Promise<AgentSummary[]> {
  const reply = await get(settings, "/agents", agentsSchema, signal);
  if (!reply) throw restError(`${restUrlOf(settings)}/agents`, "it answered HTTP 404");
  return reply.agents;
}

export async function getAgent(
  settings: GatewaySettings,
  name: string,
  signal: AbortSignal,
): Promise<AgentDetail | undefined> {
  // These would be read as steps in the path, however they are encoded.
  if (["", ".", ".."].includes(name)) return undefined;
  const patience = AbortSignal.any([signal, AbortSignal.timeout(FILE_SECONDS * 1000)]);
  const read = (file: string): Promise<{ content: string | null; error?: Error } | undefined> =>
    get(settings, `/agents/${encodeURIComponent(name)}/${file}`, fileSchema, patience).catch((error: Error) => ({
      content: null,
      error,
    }));
  const [soul, config] = await Promise.all([read("soul"), read("agent")]);
  const error = soul?.error ?? config?.error;
  if (error && (signal.aborted || (soul?.content ?? config?.content ?? null) === null)) throw error;
  const errors = error && { errors: { soul: soul?.error?.message, config: config?.error?.message } };
  return soul || config ? { soul: soul?.content ?? null, config: config?.content ?? null, ...errors } : undefined;
}

/** An agent that may use only some of a server's tools has an object in its list. None is left out, whatever its shape. */
function describeScoped(entry: unknown): string {
  const scopes = z.record(z.string(), z.array(z.string())).safeParse(entry).data;
  if (!scopes) return JSON.stringify(entry);
  return Object.entries(scopes)
    .map(([server, allowed]) => `${server} (${allowed.join(", ")})`)
    .join(", ");
}

/** Undefined for HTTP 404. */
async function get<Reply>(
  settings: GatewaySettings,
  path: string,
  schema: z.ZodType<Reply>,
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const url = restUrlOf(settings) + path;
  const headers: Record<string, string> = settings.token ? { authorization: `Bearer ${settings.token}` } : {};
  const { status, body } = await download(url, headers, signal).catch((error: Error) => {
    // Fetch quotes a bad address or header in full, secrets and all, and gives it no cause.
    const cause = error.cause as NodeJS.ErrnoException | undefined;
    const plain = error instanceof TypeError ? "the address or the token is not valid in HTTP" : error.message;
    throw restError(url, cause?.message || cause?.code || plain);
  });
  if (status === 404) return undefined;
  if (status === 401 || status === 403) throw tokenRefused(`HTTP ${status}`);
  if (status !== 200) throw restError(url, `it answered HTTP ${status}`);
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    throw restError(url, "the reply is not the gateway's JSON");
  }
}

async function download(
  url: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<{ status: number; body: string }> {
  const response = await fetch(url, { headers, signal, redirect: "manual" });
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new Error(`the reply is larger than ${MAX_REPLY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return { status: response.status, body: Buffer.concat(chunks).toString() };
}

function restError(url: string, reason: string): StepgateError {
  const message = `Cannot read ${showUrl(url)}: ${reason}. Check ${SECTION}.rest_url.`;
  return new StepgateError(message, { code: "rest_failed", kind: "retryable" });
}
