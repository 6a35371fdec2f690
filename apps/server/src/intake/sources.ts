import { StepgateError, type StepProblem } from "@stepgate/core";
import type { Engine, SourceInfo } from "@stepgate/engine";

/** A source that cannot take requests would lose every event until somebody noticed. */
export function checkSources(engine: Engine): void {
  const faults = findSourceFaults(engine.listSources()).map(({ message }) => message);
  if (faults.length > 0) throw new StepgateError(engine.mask(faults.join("\n")), { code: "bad_config" });
}

export function findSourceFaults(sources: readonly SourceInfo[]): StepProblem[] {
  return sources
    .filter(({ problem }) => problem !== null)
    .map(({ name, problem }) => ({
      severity: "error",
      path: ["sources", name],
      message: `The source "${name}" cannot take requests. ${problem}`,
    }));
}

/** The one reading of it, so that no guard can see another source than the route does. */
export function sourceNameOf({ url, headers }: Request): string | undefined {
  return new URL(url).searchParams.get("source") || headers.get("x-pipeline-source") || undefined;
}

/** A name that is all in lower case matches in any case. */
export function sourceOf(engine: Engine, request: Request): SourceInfo | undefined {
  const [given, sources] = [sourceNameOf(request), engine.listSources()];
  return sources.find(({ name }) => name === given) ?? sources.find(({ name }) => name === given?.toLowerCase());
}
