import type { Query } from "@stepgate/engine/internal";

// Turns the journal's placeholders into PostgreSQL. Each statement takes one parameter: a JSON list of values, or of rows.

const queries = new Map<string, string>();
const changes = new Map<string, string>();

export function translateQuery({ sql, values }: Query): string {
  return cached(queries, sql, () => {
    let index = 0;
    return sql.replace(/(NOT IN|IN|each\()? ?\?/g, (_, before?: string) => {
      const value = `$1::jsonb->${index}`;
      const isNumber = typeof values[index++] === "number";
      if (before === undefined) return isNumber ? ` (${value})::bigint` : ` (${value.replace("->", "->>")})`;
      if (before === "each(") return `jsonb_array_elements_text(${value}`;
      return `${before === "IN" ? "= ANY" : "<> ALL"} (ARRAY(SELECT jsonb_array_elements_text(${value})))`;
    });
  });
}

export function translateChange(sql: string): string {
  return cached(changes, sql, () => {
    let index = 0;
    return sql
      .replace(/VALUES \(([^)]*)\)/, "SELECT $1 FROM rows")
      .replace(/\brows\b/, () => "jsonb_array_elements($1) given (cells)")
      .replace(/[?#]/g, (kind) => `(cells->>${index++})${kind === "#" ? "::numeric" : ""}`);
  });
}

function cached(cache: Map<string, string>, sql: string, translate: () => string): string {
  if (!cache.has(sql)) cache.set(sql, translate().replaceAll("rowid", "sequence"));
  return cache.get(sql) as string;
}

/** PostgreSQL refuses a NUL and half a surrogate pair. In plain text they become U+FFFD, as they do in SQLite. */
export function toJsonb(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\u")) return json;
  return json.replace(/\\(?:\\|u0000|ud[89a-f]\w\w)/g, (found) => (found === "\\\\" ? found : "\uFFFD"));
}
