import { type JsonSchema, jsonSchemaOf } from "@stepgate/core/host";
import type { z } from "zod";
import { readinessSchema } from "../../config/readiness-schema.js";
import { pipelineSchema } from "../pipeline-schema.js";
import {
  branchSchema,
  checkSchema,
  failureSchema,
  fanOutSchema,
  libraryStepSchema,
  parallelSchema,
  stepSchema,
} from "../step-schema.js";
import type { InstalledParts, SchemasByName } from "./installed-parts.js";
import { mapMembers, SchemaDocument, when, withProperties } from "./schema-document.js";

/** The schemas of pipeline files and library steps. An instance makes one of them. */
export class PipelineFiles {
  readonly #document = new SchemaDocument(false);
  /** The keys of `executor_config`, by executor. None is required, since a library step may give the rest. */
  readonly #configKeys: JsonSchema;
  readonly #requiredConfigKeys: JsonSchema;
  readonly #check: JsonSchema;
  readonly #readiness = this.#document.define(this.#document.adopt(jsonSchemaOf(readinessSchema)));

  constructor(private readonly parts: InstalledParts) {
    this.#configKeys = this.#by("executor", parts.executors, (schema) => ({
      properties: { executor_config: this.#document.define(mapMembers(schema, ({ required, ...rest }) => rest)) },
    }));
    this.#requiredConfigKeys = this.#by("executor", parts.executors, ({ required }) =>
      required ? { required: ["executor_config"], properties: { executor_config: { type: "object", required } } } : {},
    );
    const common = this.#own(checkSchema);
    const byType = this.#by("type", parts.checks, (schema) =>
      this.#document.define(
        mapMembers(schema, (own) => (own.properties ? withProperties(own, common.properties) : own)),
      ),
    );
    this.#check = this.#document.define({ ...common, allOf: [byType] });
  }

  libraryStep(): JsonSchema {
    return this.#document.finish("Stepgate library step", this.#step(libraryStepSchema));
  }

  pipeline(): JsonSchema {
    const own = this.#own(pipelineSchema);
    const parallel = this.#withSteps(this.#own(parallelSchema), this.#pipelineStep(branchSchema));
    const group = (kind: string, body: JsonSchema, otherwise: JsonSchema): JsonSchema =>
      when({ required: [kind] }, this.#document.define({ type: "object", properties: { [kind]: body } }), otherwise);
    const node = group(
      "parallel",
      parallel,
      group("fan_out", this.#pipelineStep(fanOutSchema), this.#pipelineStep(stepSchema)),
    );
    // Named here too, so that editors offer them in an empty item.
    const item = { ...node, properties: { parallel: {}, fan_out: {} } };
    const notifications = this.#notifications(own.properties?.notifications ?? {});
    const others = { notifications, finally: { ...own.properties?.finally, items: item } };
    return this.#document.finish("Stepgate pipeline", withProperties(this.#withSteps(own, item), others));
  }

  #withSteps(schema: JsonSchema, items: JsonSchema): JsonSchema {
    return withProperties(schema, { steps: { ...schema.properties?.steps, items } });
  }

  #pipelineStep(schema: z.ZodType): JsonSchema {
    const { required, ...step } = this.#step(schema);
    const complete = when({ required: ["use"] }, {}, { required, allOf: [this.#requiredConfigKeys] });
    return this.#document.define({ ...step, required: [], allOf: [this.#configKeys, complete] });
  }

  #step(schema: z.ZodType): JsonSchema {
    const own = this.#own(schema);
    const { verifier, grounding, deterministic_checks, on_failure = {} } = own.properties ?? {};
    const channels = [...this.parts.channels].map(([name, config]) => [
      name,
      this.#document.define(this.#document.adopt(config)),
    ]);
    const withChannels = withProperties(this.#own(failureSchema), Object.fromEntries(channels));
    return withProperties(
      { ...own, allOf: [this.#configKeys] },
      {
        verifier: { ...verifier, allOf: [this.#configKeys, this.#requiredConfigKeys] },
        grounding: { ...grounding, allOf: [this.#configKeys] },
        deterministic_checks: { ...deterministic_checks, items: this.#check },
        on_failure: mapMembers(on_failure, (form) => (form.properties ? withChannels : form)),
      },
    );
  }

  #notifications(schema: JsonSchema): JsonSchema {
    const byChannel = this.#by("channel", this.parts.channels, (config) => ({
      properties: { config: this.#document.define(config) },
    }));
    const additionalProperties = mapMembers(Object(schema.additionalProperties), (form) =>
      form.items ? { ...form, items: { ...form.items, allOf: [byChannel] } } : { ...form, allOf: [byChannel] },
    );
    return { ...schema, additionalProperties };
  }

  /** The value of `key` must be one of the names, and brings that name's rule with it. */
  #by(key: string, schemas: SchemasByName, rule: (schema: JsonSchema) => JsonSchema): JsonSchema {
    const names = schemas.size > 0 ? { enum: [...schemas.keys()] } : { not: {} };
    const rules = [...schemas].map(([name, schema]) =>
      when({ required: [key], properties: { [key]: { const: name } } }, rule(this.#document.adopt(schema))),
    );
    return this.#document.define({ allOf: [{ properties: { [key]: names } }, ...rules] });
  }

  #own(schema: z.ZodType): JsonSchema {
    const own = this.#document.adopt(jsonSchemaOf(schema));
    return own.properties?.readiness ? withProperties(own, { readiness: this.#readiness }) : own;
  }
}
