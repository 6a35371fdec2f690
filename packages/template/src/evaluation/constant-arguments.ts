// Patterns and time zones that are written in the template are checked when it is compiled.
import { splitEnvText } from "../env.js";
import { compileRe2 } from "../regex.js";
import { type Argument, type Expression, type FilterCall, literalText } from "../syntax/ast.js";
import { findZone } from "../time/zones.js";

const TAKES_A_PATTERN = new Set(["regex_replace", "regex_search", "match", "search"]);
/** Where each takes its `tz`. */
const ZONE_POSITIONS = new Map(Object.entries({ now: 2, strftime: 2, to_datetime: 1, astimezone: 0 }));

/** `args` are those of the filter or test `name`, which may be one that `map` or `select` is to call. */
export function prepareArguments(name: string, args: FilterCall["args"]): FilterCall["args"] {
  checkZone(name, args);
  if (!TAKES_A_PATTERN.has(name)) return args;
  const prepared = args.map((arg) => ({ ...arg, value: withRegexEscapes(arg.value) }));
  const pattern = constantArgument(prepared, "pattern", 0);
  if (pattern) compileRe2(pattern.text, "", "syntax", pattern.node);
  return prepared;
}

export function checkZone(name: string, args: readonly Argument[]): void {
  const position = ZONE_POSITIONS.get(name);
  const zone = position === undefined ? undefined : constantArgument(args, "tz", position);
  if (zone) findZone(zone.text, "syntax", zone.node);
}

/** To Python, `'\1'` and `'\b'` are control characters. In a regular expression, nobody means them so. */
function withRegexEscapes(node: Expression): Expression {
  if (node.typename === "Concat") return { ...node, items: node.items.map(withRegexEscapes) };
  if (node.typename === "Arithmetic")
    return { ...node, left: withRegexEscapes(node.left), right: withRegexEscapes(node.right) };
  return node.typename === "Literal" && node.inRegex !== undefined ? { ...node, value: node.inRegex } : node;
}

function constantArgument(
  args: readonly Argument[],
  name: string,
  position: number,
): { text: string; node: Expression } | undefined {
  const isPositional = args.slice(0, position + 1).every((arg) => arg.name === undefined);
  const node = (args.find((arg) => arg.name === name) ?? (isPositional ? args[position] : undefined))?.value;
  const text = literalText(node);
  return node && text !== undefined && !splitEnvText(text) ? { text, node } : undefined;
}
