import type { Logger } from "@stepgate/core";
import type { EnvironmentCatalog } from "@stepgate/environments";
import { formatProblem } from "@stepgate/yaml-file";

/** Gives a function that reads the environment and hook files again, and logs each problem only when it is new. */
export async function rereader(catalog: EnvironmentCatalog, logger: Logger): Promise<() => Promise<void>> {
  const read = async (): Promise<Set<string>> => new Set((await catalog.load()).map(formatProblem));
  let known = await read();
  return async (): Promise<void> => {
    const problems = await read();
    for (const problem of problems) if (!known.has(problem)) logger.warn(problem);
    known = problems;
  };
}
