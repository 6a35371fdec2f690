import { StepgateError } from "@stepgate/core";
import type { Engine } from "@stepgate/engine";
import type { Context } from "hono";
import type { Caller, Role } from "../access/roles.js";
import type { ServerContext } from "../server-context.js";
import type { Links } from "./links.js";

/** One request for a page. */
export interface Visit {
  readonly http: Context;
  readonly server: ServerContext;
  readonly engine: Engine;
  /** Undefined for someone who has not signed in to a server that asks for it. */
  readonly caller: Caller | undefined;
  readonly links: Links;
}

export interface PageRoute {
  readonly method: "GET" | "POST";
  readonly path: string;
  /**
   * The least role that may use it. There is no default, so that no route is open by oversight. With `link`, the address
   * is the credential, unless the proxy names someone who is not let in.
   */
  readonly access: Role | "link" | "anyone";
  /** What its form does, in a button's words. The form is kept if its sender is signed out, or is now someone else. */
  readonly act?: string;
  handle(visit: Visit): Response | Promise<Response>;
}

/** An executor may have put a wait's address in a log line or an output, and nobody may get it that way. */
export async function fitFor({ caller, server }: Visit, text: string): Promise<string> {
  return server.hideTokens(text, caller);
}

/** The text fields of a posted form, trimmed. One that is missing reads as empty. */
export type Form = (name: string) => string;

export async function readForm({ http }: Visit): Promise<Form> {
  const fields = new URLSearchParams(await http.req.text());
  return (name: string): string => (fields.get(name) ?? "").replaceAll("\r\n", "\n").trim();
}

export function param({ http }: Visit, name: string): string {
  return http.req.param(name) ?? "";
}

/** An empty value, which is what a form sends for "any", counts as absent. */
export function query({ http }: Visit, name: string): string | undefined {
  return http.req.query(name) || undefined;
}

/** From 1. */
export function pageNumber(visit: Visit): number {
  const given = query(visit, "page") ?? "1";
  return /^[1-9]\d{0,6}$/.test(given) ? Number(given) : badInput(`"page" must be a whole number from 1 up.`);
}

export function oneOf<Choice extends string>(name: string, given: string, choices: readonly Choice[]): Choice {
  return choices.find((choice) => choice === given) ?? badInput(`"${name}" must be one of: ${choices.join(", ")}.`);
}

export function badInput(message: string): never {
  throw new StepgateError(message, { code: "bad_event" });
}

export function notFound(message: string): never {
  throw new StepgateError(message, { code: "not_found" });
}
