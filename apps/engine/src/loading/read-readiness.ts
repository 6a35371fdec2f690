import type { Problem } from "@stepgate/core";
import { checkConfig, isRecord, valueAt } from "@stepgate/core/host";
import { z } from "zod";
import type { ReadinessCriteria, WrittenReadiness } from "../api/readiness.js";
import { readinessSchema, TIERS } from "../config/readiness-schema.js";
import type { Written } from "./place.js";

const holderSchema = z.object({ readiness: readinessSchema });

/** Collects a file's criteria. They are advice, so a mistake in them never keeps a pipeline from loading. */
export class ReadinessReader implements WrittenReadiness {
  readonly criteria: Map<string, ReadinessCriteria> = new Map();
  readonly mistakes: Problem[] = [];

  async read(name: string, { value, place }: Written): Promise<void> {
    if (!isRecord(value) || value.readiness === undefined) return;
    const checked = await checkConfig(holderSchema, { readiness: value.readiness });
    if (checked.valid) this.criteria.set(name, checked.value.readiness);
    // A missing key is reported at its tier, or it could be placed in the library step whose criteria these replace.
    for (const { path, message } of checked.problems)
      this.warn(place.at(...(valueAt(value, path) === undefined ? path.slice(0, -1) : path)), message);
    // A tier that has slipped out would otherwise leave `readiness` empty, which means no criteria.
    for (const [tier, { shape }] of Object.entries(TIERS)) {
      if (Object.keys(shape).some((key) => valueAt(value, [tier, key]) !== undefined))
        this.warn(place.at(tier), `"${tier}" stands beside "readiness". Indent it, so that it is inside.`);
    }
  }

  warn(place: Written["place"], message: string): void {
    place.warn(message);
    this.mistakes.push(place.problems.at(-1) as Problem);
  }
}
