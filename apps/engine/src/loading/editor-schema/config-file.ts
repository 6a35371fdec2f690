import { type JsonSchema, jsonSchemaOf } from "@stepgate/core/host";
import { configSchema } from "../../config/schema.js";
import type { InstalledParts } from "./installed-parts.js";
import { SchemaDocument, withProperties } from "./schema-document.js";

export function configFileSchema({ sections }: InstalledParts): JsonSchema {
  const document = new SchemaDocument(true);
  let root = document.adopt(jsonSchemaOf(configSchema));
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
