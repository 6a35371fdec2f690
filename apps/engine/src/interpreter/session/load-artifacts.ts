import type { Variables } from "@stepgate/core/template";
import { type ArtifactRead, nodeAt, variableName } from "../../definition/definition.js";
import { masksAt } from "../../masking/masks.js";
import { defineNames } from "./scope.js";
import type { Session } from "./session.js";

/** Fetches the artifacts that some templates read, of the steps that they can see, as the variable `artifacts`. */
export async function loadArtifacts(session: Session, reads: readonly ArtifactRead[]): Promise<Variables> {
  await session.saved();
  const { services, run } = session;
  return readArtifacts(session, reads, (step, name) =>
    session.consult(services.journal.getArtifacts(run.id, step, name)),
  );
}

export async function readArtifacts(
  session: Pick<Session, "scope" | "definition" | "services">,
  reads: readonly ArtifactRead[],
  fetch: (step: string, name: string) => Promise<readonly { readonly text: string }[]>,
): Promise<Variables> {
  const artifacts: Record<string, unknown> = {};
  for (const row of new Set(session.scope.owners.values())) {
    const own = row.branch !== null && nodeAt(session.definition, row.position)?.kind === "parallel";
    const names = own ? [row.name.slice(row.name.indexOf("/") + 1), row.name] : [row.name];
    const wanted = reads.filter(
      ([step]) => step === undefined || names.some((name) => variableName(name) === variableName(step)),
    );
    if (wanted.length === 0) continue;
    const texts: [string, string][] = [];
    // A name may be masked too, and then only restoring them all shows which is wanted.
    const masks = masksAt(row.masks, "artifacts");
    for (const name of (row.artifacts ?? []).filter(
      (name) => masks || wanted.some((read) => (read[1] ?? name) === name),
    )) {
      const [artifact] = await fetch(row.name, name);
      if (artifact) texts.push([name, artifact.text]);
    }
    defineNames(artifacts, names, session.services.variables.masker.restore(Object.fromEntries(texts), masks));
  }
  return { artifacts };
}
