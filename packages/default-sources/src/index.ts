import type { SourceType } from "@stepgate/core";
import { alertmanager } from "./alertmanager.js";
import { generic } from "./generic.js";

export { readAlertGroup, strategySchema } from "./alertmanager.js";

/** Every engine has these types, and a source of the same name for each. */
export const DEFAULT_SOURCES: Readonly<Record<string, SourceType>> = { generic, alertmanager };
