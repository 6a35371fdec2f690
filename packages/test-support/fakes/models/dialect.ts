import assert from "node:assert/strict";
import type { IncomingHttpHeaders } from "node:http";

// biome-ignore lint/suspicious/noExplicitAny: the request as it came
export type Body = Record<string, any>;

export interface Answer {
  thinking?: string;
  text?: string;
  /** Arguments that are a string are sent as they are. */
  calls?: [name: string, input: unknown][];
  /** `length` and `refusal` are put in the protocol's words. Any other is sent as it is. */
  stop?: string;
  /** An HTTP error instead. */
  status?: number;
  /** The error's code. */
  code?: string;
  headers?: Record<string, string>;
  /** After the text: stays silent, ends the body, drops the socket, or sends an error event. */
  fault?: "hang" | "end" | "drop" | "error";
  /** Of the input tokens, how many came from the cache and how many went into it. */
  cache?: { read?: number; write?: number };
}

/** A request, in one shape for all protocols. */
export interface Seen {
  model: string;
  system: string;
  tools: Record<string, { properties: Record<string, { enum?: string[] }> }>;
  userTexts: string[];
  results: string[];
  images: string[];
  body: Body;
  closed: boolean;
  inputTokens: number;
}

export interface Call {
  number: number;
  name: string;
  json: string;
}

/** One protocol, as one vendor speaks it. */
export interface Dialect {
  keyOf(headers: IncomingHttpHeaders): unknown;
  /** Fills in `seen`, and throws what the vendor would refuse. */
  read(body: Body, seen: Seen, headers: IncomingHttpHeaders): void;
  /** `last` is left out of an answer that breaks off. */
  stream(answer: Answer, calls: Call[], seen: Seen): { events: object[]; last: (object | "[DONE]")[] };
  errorBody(status: number, message: string, code?: string): unknown;
  overloadedEvent: object;
  /** Undefined for a server that drops input instead. */
  overflow(seen: Seen, window: number): { message: string; code?: string } | undefined;
}

export const halves = (text: string) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];
export const bearerOf = (headers: IncomingHttpHeaders) => headers.authorization?.replace(/^Bearer ?/, "");

export function onlyKeys(object: object, keys: string, say = (key) => `${key}: extra inputs are not permitted`) {
  for (const key of Object.keys(object)) assert(keys.split(" ").includes(key), say(key));
}

export function addTool(seen: Seen, name: string, schema: Body) {
  assert(/^[\w-]{1,64}$/.test(name), `${name}: not a valid name for a tool`);
  assert(!(name in seen.tools), "tool names must be unique");
  assert(schema.type === "object" && schema.properties, `${name}: the schema must be an object's`);
  assert(!(schema.anyOf || schema.oneOf || schema.allOf), `${name}: no oneOf, allOf or anyOf at the top level`);
  seen.tools[name] = schema as Seen["tools"][string];
}
