import { z } from "zod";
import { type Access, type Route, successOf } from "./route.js";

type Json = Record<string, unknown>;

const WHO: Readonly<Record<Access, string>> = {
  public: "Needs no token.",
  sender: "Needs a team's token, auth.token or the role admin.",
  viewer: "Needs any role: a user's token, or a user whom auth.proxy names.",
  approver: "Needs the role approver or admin.",
  admin: "Needs the role admin.",
};

const refusal = z.object({
  detail: z.union([z.string(), z.looseObject({ type: z.string(), message: z.string() })]),
});

export function describeApi(routes: readonly Route[], basePath: string): Json {
  const paths: Record<string, Json> = {};
  for (const entry of routes)
    paths[entry.path] = { ...paths[entry.path], [entry.method.toLowerCase()]: describe(entry) };
  return {
    openapi: "3.1.0",
    info: { title: "Stepgate", version: "1" },
    servers: [{ url: basePath || "/" }],
    paths,
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Refusal: toSchema(refusal) },
    },
  };
}

function describe(entry: Route): Json {
  const { method, path, access, summary, query, body, contentType = "application/json" } = entry;
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  const { properties = {}, required = [] } = query ? toSchema(query) : {};
  const inQuery = Object.entries(properties).map(([name, schema]) => ({
    name,
    in: "query",
    required: required.includes(name),
    schema,
  }));
  const guarded =
    access === "public" ? {} : { 401: "No token, or an unknown one", 403: "The token or the user may not do this" };
  const responses = Object.entries({ ...guarded, ...entry.replies }).map(([status, description]) => {
    const isSuccess = Number(status) === successOf(entry);
    const refused = { "application/json": { schema: { $ref: "#/components/schemas/Refusal" } } };
    return [status, { description, content: isSuccess ? { [contentType]: {} } : refused }];
  });
  return {
    operationId: `${method}${path}`.toLowerCase().match(/\w+/g)?.join("_"),
    summary,
    description: WHO[access] + (entry.takesSignatures ? " A source that verifies needs its signature instead." : ""),
    "x-access": access,
    security: access === "public" ? [] : [{ token: [] }, ...(entry.takesSignatures ? [{}] : [])],
    parameters: [...inPath, ...inQuery],
    requestBody: body && {
      required: !body.safeParse(undefined).success,
      content: { "application/json": { schema: toSchema(body) } },
    },
    responses: Object.fromEntries(responses),
  };
}

function toSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}
