import { parse, sep } from "node:path";
import type { FileInfo, PipelineDefinition } from "@stepgate/engine";
import { html } from "hono/html";
import { type Content, time } from "../parts/elements.js";
import type { Visit } from "../visit.js";

export function fileName({ engine }: Visit, file: string): string {
  const folder = engine.settings.config_directory + sep;
  return file.startsWith(folder) ? file.slice(folder.length) : file;
}

/** A file that is too broken to have a name goes by its own. */
export function nameOf({ name, file }: FileInfo): string {
  return name ?? parse(file).name;
}

export function nextScheduled({ server }: Visit, name: string): Content {
  const next = server.listSchedules().find(({ pipeline }) => pipeline === name)?.next_run_at;
  return next && time(next, "exact");
}

export function triggerOf({ trigger }: PipelineDefinition): Content {
  if (!trigger) return undefined;
  const conditions = Object.entries(trigger.match).map(
    ([key, value]) => html`<code>${key}: ${typeof value === "string" ? value : JSON.stringify(value)}</code> `,
  );
  return conditions.length > 0 ? conditions : "Any event";
}
