import { type JsonSchema, jsonSchemaOf } from "@stepgate/core/host";
import { configSchema, sourceEntrySchema } from "../../config/schema.js";
import type { InstalledParts } from "./installed-parts.js";
import { mapMembers, SchemaDocument, when, withProperties } from "./schema-document.js";

export function configFileSchema({ sections, sources }: InstalledParts): JsonSchema {
  const document = new SchemaDocument(true);
  let root = document.adopt(jsonSchemaOf(configSchema));
  const common = document.adopt(jsonSchemaOf(sourceEntrySchema));
  const byType = [...sources].map(([name, schema]) =>
    when(
      { required: ["type"], properties: { type: { const: name } } },
      mapMembers(document.adopt(schema), (own) => (own.properties ? withProperties(own, common.properties) : own)),
    ),
  );
  const entry = { ...common, allOf: [{ properties: { type: { enum: [...sources.keys()] } } }, ...byType] };
  root = withProperties(root, { sources: { ...root.properties?.sources, additionalProperties: entry } });
  for (const [path, schema] of sections) root = withSection(root, path.split("."), document.adopt(schema));
  return document.finish("Stepgate config", root);
}

function withSection(parent: JsonSchema | undefined, [key, ...below]: string[], section: JsonSchema): JsonSchema {
  if (key === undefined) return parent ? merged(parent, section) : section;
  const holder = parent ?? { type: "object" };
  return withProperties(holder, { [key]: withSection(holder.properties?.[key], below, section) });
}

/** A section that several executors read has the keys of them all. */
function merged(earlier: JsonSchema, later: JsonSchema): JsonSchema {
  return later.properties
    ? withProperties({ ...later, ...earlier }, { ...later.properties, ...earlier.properties })
    : earlier;
}
