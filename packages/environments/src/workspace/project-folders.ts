import { posix } from "node:path";
import type { Environment } from "../contract.js";
import { isInside, staysInside } from "../paths.js";
import { passOver } from "../tools/walk.js";

export interface ProjectBounds {
  readonly workingDirectory: string;
  /** Where work started on this environment. */
  readonly start: string;
  /** Whether nothing outside `start` may be read. */
  readonly confined: boolean;
}

/** The folders whose AGENTS.md and skills apply: from the project's root down to the working directory. */
export async function projectFolders(environment: Environment, bounds: ProjectBounds): Promise<string[]> {
  const { workingDirectory, start, confined } = bounds;
  const all = pathTo(workingDirectory);
  // From the start, so that a move into a submodule keeps the instructions of the project around it.
  const base = isInside(start, workingDirectory) ? pathTo(start).length - 1 : all.length - 1;
  if (confined) {
    const folders = all.slice(base);
    const stays = await Promise.all(folders.map((folder) => staysInside(environment, start, folder)));
    return folders.filter((_, index) => stays[index]);
  }
  const marks = await Promise.all(
    all.slice(0, base + 1).map((folder) => environment.stat(posix.join(folder, ".git")).catch(passOver)),
  );
  const repository = marks.map(Boolean).lastIndexOf(true);
  return all.slice(repository === -1 ? base : repository);
}

/** `/`, each folder on the way, and the directory itself. */
function pathTo(directory: string): string[] {
  const names = directory.split("/").filter(Boolean);
  return ["/", ...names.map((_, index) => `/${names.slice(0, index + 1).join("/")}`)];
}
