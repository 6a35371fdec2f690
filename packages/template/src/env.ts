import { errorAt, type Place } from "./errors.js";

export type EnvLookup = (name: string) => string | undefined;

/** The author's text, cut at each `${NAME}`. */
export type EnvText = readonly (string | { readonly name: string; readonly fallback: EnvText | undefined })[];

// A default may hold one more level of braces, as in ${A:-${B}}.
const ENV_VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^{}]*(?:\{[^{}]*\}[^{}]*)*))?\}/g;

/** Expands `${NAME}` and `${NAME:-default}` in text that is not a template. `$${NAME}` gives `${NAME}`. */
export function expandEnv(text: string, env: EnvLookup | Readonly<Record<string, string | undefined>>): string {
  const parts = splitEnvText(text);
  if (!parts) return text;
  const lookup: EnvLookup =
    typeof env === "function" ? env : (name) => (Object.hasOwn(env, name) ? env[name] : undefined);
  return resolveEnvText(parts, lookup, undefined)
    .map((piece) => piece.text)
    .join("");
}

/** Undefined when there is nothing to expand. */
export function splitEnvText(text: string): EnvText | undefined {
  if (!text.includes("${")) return undefined;
  const parts: EnvText[number][] = [];
  let position = 0;
  for (const match of text.matchAll(ENV_VARIABLE)) {
    const [whole, escaped, name = "", fallback] = match;
    parts.push(text.slice(position, match.index));
    if (escaped) parts.push(whole.slice(1));
    else parts.push({ name, fallback: fallback === undefined ? undefined : (splitEnvText(fallback) ?? [fallback]) });
    position = match.index + whole.length;
  }
  return position === 0 ? undefined : [...parts, text.slice(position)];
}

export function envNamesIn(parts: EnvText | undefined): string[] {
  return (parts ?? []).flatMap((part) => (typeof part === "string" ? [] : [part.name, ...envNamesIn(part.fallback)]));
}

export function resolveEnvText(
  parts: EnvText,
  lookup: EnvLookup,
  place: Place | undefined,
): { text: string; fromEnv: boolean }[] {
  return parts.flatMap((part) => {
    if (typeof part === "string") return { text: part, fromEnv: false };
    const value = lookup(part.name);
    // As in a shell, the default also stands in for an empty value.
    if (!value && part.fallback) return resolveEnvText(part.fallback, lookup, place);
    if (value !== undefined) return { text: value, fromEnv: true };
    const fix = `Set it, or give a default: \${${part.name}:-value}`;
    throw errorAt(place, "env_unset", `The environment variable ${part.name} is not set. ${fix}`);
  });
}
