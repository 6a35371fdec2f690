// Everything that takes arguments: filters, tests, methods, functions and macros.
import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { type Builtin, NO_NAMED_ARGUMENTS } from "../library/builtin.js";
import { GLOBALS } from "../library/globals.js";
import { callMethod, callValue } from "../library/methods.js";
import { findFilter, findTest } from "../library/registry.js";
import { current, fail } from "../rendering.js";
import {
  type Argument,
  type Call,
  type Expression,
  type FilterCall,
  guardsItsTarget,
  literalText,
} from "../syntax/ast.js";
import { iterate, lookUp } from "../values/access.js";
import { defaulted, derived } from "../values/gaps.js";
import { masked } from "../values/mask.js";
import { toText } from "../values/printing.js";
import { asString, asText, marked } from "../values/text.js";
import {
  isList,
  isMapping,
  isText,
  mappingEntries,
  type NamedArguments,
  TemplateObject,
  type Value,
  wrongType,
} from "../values/value.js";
import { checkZone, prepareArguments } from "./constant-arguments.js";
import { compileOperand, type Evaluate } from "./expressions.js";
import type { Scope } from "./scope.js";

type Arguments = readonly [positional: readonly Value[], named: NamedArguments];
type Apply = (value: Value, scope: Scope) => Value;

const NO_ARGUMENTS: Arguments = [[], NO_NAMED_ARGUMENTS];

/** Which argument of a filter names a test. */
const TEST_POSITIONS = new Map(Object.entries({ select: 0, reject: 0, selectattr: 1, rejectattr: 1 }));

/** These pass values on whole, or only count them, so masking can wait until they are printed. */
const SELECTING_FILTERS = new Set(
  "attr count d default dictsort first groupby items last length list reject rejectattr select selectattr sort unique".split(
    " ",
  ),
);

/** These give one item as it is, whatever the others are. */
const PICKING = new Set(["first", "last", "min", "max", "get", "pop", "setdefault"]);

export function compileFiltered(node: Extract<Expression, { typename: "Filter" }>, guarded: boolean): Evaluate {
  const target = compileOperand(node.target, guardsItsTarget(node));
  const apply = compileFilter(node.filter, guarded);
  if (!joinsJsonValues(node.target, node.filter)) return (scope) => apply(target(scope), scope);
  return (scope) => {
    const joined = apply(target(scope), scope);
    return derived(marked(toText(joined), "json"), [joined]);
  };
}

export function compileFilter(call: FilterCall, guarded = false): Apply {
  const filter = findFilter(call.name, call);
  const position = call.name === "map" ? 0 : TEST_POSITIONS.get(call.name);
  const argument = position === undefined ? undefined : call.args[position];
  const innerName = argument?.name === undefined ? literalText(argument?.value) : undefined;
  if (innerName !== undefined) (call.name === "map" ? findFilter : findTest)(innerName, argument?.value);
  // Only the compiler can see that `x | attr("a")` goes on to `default`.
  if (guarded && call.name === "attr" && call.args.length === 1 && call.args[0]?.name === undefined) {
    return applying(call, (value, [name = null]) => lookUp(value, asText(name), true));
  }
  const selects = SELECTING_FILTERS.has(call.name) || (call.name === "map" && argument?.name === "attribute");
  const builtin: Builtin = selects ? filter : (value, args, named) => filter(masked(value), args, named);
  const own = position === undefined ? 0 : position + 1;
  const args = [...call.args.slice(0, own), ...prepareArguments(innerName ?? call.name, call.args.slice(own))];
  return applying({ ...call, args }, keepingGaps(call.name, call.args, builtin));
}

/** Passes a gap in what a filter or method is given on to its result, unless its job is to deal with one. */
function keepingGaps(name: string, written: readonly Argument[], builtin: Builtin): Builtin {
  const hasFallback = (name === "int" || name === "float") && written.some((arg) => arg.name !== "base");
  if (hasFallback || PICKING.has(name)) return builtin;
  // A `none` that the author wrote is a setting, as in `split(none, 1)`.
  const writesNone = written.some(({ value }) => value.typename === "Literal" && value.value === null);
  return (self, args, named) => {
    const result = builtin(self, args, named);
    if (!current.options.strict) return result;
    if (name === "default" || name === "d") return defaulted(result, args[0] ?? named.get("default_value") ?? "");
    // JSON has a word for None.
    if (name === "tojson") return self === null || isList(self) ? result : derived(result, [self]);
    return derived(result, [self, ...[...args, ...named.values()].filter((arg) => arg !== null || !writesNone)]);
  };
}

export function compileTest(node: Extract<Expression, { typename: "Test" }>): Evaluate {
  const target = compileOperand(node.target, guardsItsTarget(node));
  const { test } = node;
  const apply = applying({ ...test, args: prepareArguments(test.name, test.args) }, findTest(test.name, test));
  return (scope) => apply(target(scope), scope);
}

/** `caller` makes the body of a `{% call %}` block. */
export function compileCall(node: Call, caller?: Evaluate): Evaluate {
  const { callee } = node;
  const evaluateArguments = compileArguments(node.args);
  const calling =
    (receiver: Evaluate, invoke: Builtin): Evaluate =>
    (scope) => {
      const self = receiver(scope);
      const [args, named] = evaluateArguments(scope);
      current.place = node;
      return invoke(self, args, caller ? new Map([...named, ["caller", caller(scope)]]) : named);
    };
  const method = callee.typename === "Lookup" ? literalText(callee.key) : undefined;
  if (callee.typename === "Lookup" && method !== undefined) {
    if (method === "astimezone") checkZone(method, node.args);
    const invoke: Builtin = (self, args, named) =>
      callMethod(isText(self) && !/^(starts|ends)with$/.test(method) ? masked(self) : self, method, args, named);
    return calling(compileOperand(callee.target), keepingGaps(method, node.args, invoke));
  }
  if (callee.typename !== "Symbol") return calling(compileOperand(callee), callValue);
  const name = callee.value;
  const builtin = GLOBALS.get(name);
  if (builtin) checkZone(name, node.args);
  return calling(
    (scope) => scope.find(name) ?? null,
    (local, args, named) => {
      if (local instanceof TemplateObject || (local !== null && !builtin)) return callValue(local, args, named);
      return builtin ? builtin(args, named) : noFunction(name);
    },
  );
}

function noFunction(name: string): never {
  const filter = new Map(Object.entries({ len: "length", str: "string", int: "int", float: "float" })).get(name);
  const hint = filter ? ` Use the filter: value | ${filter}.` : didYouMean(name, GLOBALS.keys());
  return fail("undefined", `There is no macro or function ${quoted(name)}.${hint}`);
}

function applying(call: FilterCall, builtin: Builtin): Apply {
  const evaluateArguments = compileArguments(call.args);
  return (value, scope) => {
    const [args, named] = evaluateArguments(scope);
    current.place = call;
    return builtin(value, args, named);
  };
}

function compileArguments(args: readonly Argument[]): (scope: Scope) => Arguments {
  if (args.length === 0) return () => NO_ARGUMENTS;
  const parts = args.map(({ name, value }) => ({ name, evaluate: compileOperand(value) }));
  if (args.every(({ name }) => name === undefined)) {
    return (scope) => [parts.map(({ evaluate }) => evaluate(scope)), NO_NAMED_ARGUMENTS];
  }
  return (scope) => {
    const positional: Value[] = [];
    const named = new Map<string, Value>();
    for (const { name, evaluate } of parts) {
      const value = evaluate(scope);
      if (name === undefined) positional.push(value);
      else if (name === "*") for (const item of iterate(value)) positional.push(item);
      else if (name !== "**") named.set(name, value);
      else if (isMapping(value)) for (const [key, item] of mappingEntries(value)) named.set(asString(key), item);
      else wrongType('a dict after "**"', value);
    }
    return [positional, named];
  };
}

/** `items | map("tojson") | join(", ")` is JSON, even when there are no items to show it. */
function joinsJsonValues(target: Expression, { name, args }: FilterCall): boolean {
  if (name !== "join" || args.length !== 1 || literalText(args[0]?.value)?.trim() !== ",") return false;
  return (
    target.typename === "Filter" &&
    target.filter.name === "map" &&
    literalText(target.filter.args[0]?.value) === "tojson"
  );
}
