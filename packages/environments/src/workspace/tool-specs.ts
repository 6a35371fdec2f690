import { isRecord } from "@stepgate/core/host";
import { z } from "zod";
import type { ToolInput } from "../hooks/hook.js";
import { type Tool, toolError } from "../tools/tool.js";
import type { WorkLocation } from "./place.js";

/** A tool as it is offered to a model, in a form that any SDK takes. */
export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly inputSchema: z.ZodObject;
  /** `inputSchema` as JSON Schema. */
  readonly jsonSchema: { readonly type: "object"; readonly [keyword: string]: unknown };
}

export function specOf({ name, description, readOnly, shape }: Tool, location: WorkLocation): ToolSpec {
  const { environment, environments } = location;
  const choices = environments.map(({ id, description }) => `${id}: ${description}`).join("\n");
  const executor = z
    .enum(environments.map(({ id }) => id))
    .optional()
    .describe(`Where to run it. Default: ${environment}.\n${choices}`);
  const inputSchema = z.strictObject(environments.length > 1 ? { ...shape, executor } : shape);
  const { $schema: _, ...json } = z.toJSONSchema(inputSchema, { io: "input", target: "draft-7" });
  return { name, description, readOnly, inputSchema, jsonSchema: { ...json, type: "object" } };
}

/** Strict, so that a misspelt `executor` cannot send a command to the default machine. */
export function checkInput({ name, shape }: Tool, input: ToolInput): ToolInput {
  const checked = z.strictObject({ ...shape, executor: z.string().optional() }).safeParse(
    // Some models write null for an argument that they leave out.
    Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)),
  );
  if (!checked.success) throw toolError(`The input of ${name} is not valid.\n${z.prettifyError(checked.error)}`);
  if (
    Object.values(checked.data).some((value) => typeof value === "string" && value.includes("\0")) &&
    name !== "write_stdin"
  ) {
    throw toolError(`The input of ${name} holds a NUL character.`);
  }
  return checked.data;
}

export function asInput(name: string, input: unknown): ToolInput {
  if (input === undefined || input === null) return {};
  if (!isRecord(input)) throw toolError(`The input of ${name} must be a JSON object.`);
  return input;
}
