import { readFileSync } from "node:fs";

interface Manifest {
  readonly version: string;
  /** Which of the executors among its dependencies, or a project's own of that name, is behind `chat` and `mcp`. */
  readonly defaults: { readonly conversationExecutor: string };
}

/** The command's package.json, where all that comes with it is registered. */
export const MANIFEST: Manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
