import { basename } from "node:path";
import type { YamlSource } from "@stepgate/yaml-file";
import type { Place } from "./place.js";

interface Claim {
  readonly name: string | undefined;
  readonly file: string;
}

/**
 * The file that holds each name. It follows from the files alone, and never from what was loaded before, so a reload, a
 * restart and another machine all agree.
 */
export function findHolders(
  files: readonly { readonly name: string | undefined; readonly source: YamlSource }[],
): Map<string, YamlSource> {
  const claims = files.map(({ name, source }) => ({
    // A syntax error in a file must not hand its name to a copy.
    name: name ?? (source.hasErrors ? stemOf(source.file) : undefined),
    file: source.file,
    source,
  }));
  const holders = new Map<string, YamlSource>();
  for (const { name, source } of claims.sort(byClaim))
    if (name !== undefined && !holders.has(name)) holders.set(name, source);
  return holders;
}

export function refuseNamesake(
  kind: "pipeline" | "step",
  { name, place }: { readonly name: string | undefined; readonly place: Place },
  holders: ReadonlyMap<string, YamlSource>,
): void {
  const holder = name === undefined ? undefined : holders.get(name);
  if (holder && holder !== place.source)
    place.at("name").error(`${basename(holder.file)} already has a ${kind} called "${name}". Rename one.`);
}

/** The file that is called by the name comes first. Extensions are left out, so `a.yaml` is before `a-copy.yaml`. */
export function byClaim(a: Claim, b: Claim): number {
  const [first, second] = [stemOf(a.file), stemOf(b.file)];
  return Number(second === b.name) - Number(first === a.name) || Number(first > second) - Number(first < second);
}

function stemOf(file: string): string {
  return basename(file).replace(/\.ya?ml$/i, "");
}
