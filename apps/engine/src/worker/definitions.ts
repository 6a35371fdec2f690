import { StepgateError } from "@stepgate/core";
import { LRUCache } from "lru-cache/raw";
import type { Variables } from "../config/variables.js";
import type { Pipeline } from "../definition/definition.js";
import { toPipeline } from "../definition/definition.js";
import type { Journal } from "../journal/journal.js";

/** The definitions that runs started with, by hash. */
export class Definitions {
  readonly #cache = new LRUCache<string, Pipeline>({ max: 200 });

  constructor(
    private readonly journal: Journal,
    private readonly variables: Variables,
  ) {}

  remember(pipeline: Pipeline): Pipeline {
    this.#cache.set(pipeline.hash, pipeline);
    return pipeline;
  }

  async get(hash: string): Promise<Pipeline> {
    const cached = this.#cache.get(hash);
    if (cached) return cached;
    const json = await this.journal.getDefinition(hash);
    if (json === undefined)
      throw new StepgateError(`The database lacks the pipeline definition ${hash}. Restore it from a backup.`, {
        code: "database",
      });
    const pipeline = toPipeline(json);
    this.variables.protect(pipeline.definition.env_names);
    return this.remember(pipeline);
  }
}
