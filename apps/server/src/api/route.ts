import type { JsonValue } from "@stepgate/core";
import { checkConfig, describeProblems } from "@stepgate/core/host";
import type { Actor } from "@stepgate/engine";
import type { z } from "zod";
import type { Identity } from "../access/authorise.js";
import type { Caller, Role } from "../access/roles.js";
import type { Hosting } from "../conversations/hosting.js";
import type { ServerContext } from "../server-context.js";
import type { Metrics } from "../telemetry/metrics.js";
import type { Editor } from "../writes/editor.js";
import { HttpError } from "./http-error.js";

export interface ApiContext extends ServerContext {
  readonly metrics: Metrics;
  readonly editor: Editor;
  /** Undefined unless the config turns conversations on. */
  readonly hosting: Hosting | undefined;
}

/** The least that a route asks for. A `sender` is a team's token, `auth.token` or an admin. */
export type Access = "public" | "sender" | Role;

export interface Call<Query, Body> {
  readonly request: Request;
  readonly basePath: string;
  readonly query: Query;
  readonly body: Body;
  /** Undefined for a team's token, and on a public route. */
  readonly caller: Caller | undefined;
  readonly team: string | undefined;
  /** Why the token was refused. Only a route that `takesSignatures` is called with one, and must act on it. */
  readonly denial: HttpError | undefined;
  /** For a route that `readsOwnBody`. */
  readBody(isSigned: boolean): Promise<Buffer>;
  readJson(): Promise<JsonValue | undefined>;
  /** A `{name}` of the path. */
  param(name: string): string;
  /** Takes out of a text what the caller may not see. A JSON reply gets this by itself. */
  censor(text: string): Promise<string>;
}

/** One row of the table that routing, access and the OpenAPI document are all made from. */
export interface Route<Query = unknown, Body = unknown> {
  readonly method: "GET" | "POST" | "PUT" | "DELETE";
  /** In OpenAPI's form, such as `/runs/{id}`. */
  readonly path: string;
  readonly access: Access;
  /** Lets in the holder of a known token who lacks `access`. */
  admits?(identity: Identity, param: (name: string) => string): boolean;
  /** Whether a signature may stand in for the token. */
  readonly takesSignatures?: boolean;
  readonly summary: string;
  readonly query?: z.ZodType<Query>;
  readonly body?: z.ZodType<Body>;
  /** Whether any unknown key of the query or the body is refused, and not only a near miss. */
  readonly isStrict?: boolean;
  /** If set, `body` is only for the OpenAPI document. */
  readonly readsOwnBody?: boolean;
  /** What each status means. The lowest is the status of success. */
  readonly replies: Readonly<Record<number, string>>;
  /** Of success, if that is not JSON. */
  readonly contentType?: string;
  /** Whether a refusal's `detail` is `{type, message}`, as on the routes for files. */
  readonly typedErrors?: boolean;
  /** Hears of every refusal, including those of the token, the query and the body, which `handle` never sees. */
  onRefusal?(error: Error, sender: Pick<Call<Query, Body>, "team"> | undefined, request: Request): void;
  /** Gives a success: a text or a stream is sent as it is, and anything else as JSON. A refusal is thrown. */
  handle(call: Call<Query, Body>): Promise<object | string> | object;
}

/** Ties the handler's types to the schemas. */
export function route<Query = unknown, Body = unknown>(definition: Route<Query, Body>): Route {
  return definition;
}

export function actorOf(caller: Caller | undefined): Actor {
  return { user: caller?.name, via: "api" };
}

export function successOf({ replies }: Route): number {
  return Math.min(...Object.keys(replies).map(Number));
}

export async function checkInput(
  schema: z.ZodType | undefined,
  given: unknown,
  place: "query" | "body",
  { typedErrors, isStrict }: Route,
): Promise<unknown> {
  if (!schema) return undefined;
  const checked = await checkConfig(schema, given);
  const unknown = isStrict && checked.problems.find(({ severity }) => severity === "warning");
  if (unknown) throw new HttpError(422, `${place}: ${unknown.message.replace(" has no effect", "")} Nothing was done.`);
  if (checked.valid) return checked.value;
  // With no body at all, say which keys it needs.
  const empty = given === undefined ? await checkConfig(schema, {}) : checked;
  const message = describeProblems((empty.valid ? checked : empty).problems.slice(0, 20), [place]);
  throw typedErrors ? new HttpError(400, { type: "validation", message }) : new HttpError(422, message);
}
