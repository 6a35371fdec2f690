import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { chargeText, checkSize, fail } from "../rendering.js";
import { isText, type NamedArguments, plainText, type Value } from "../values/value.js";

/** A filter, test or method. `self` is the value it is applied to. */
export type Builtin<Self = Value> = (self: Self, args: readonly Value[], named: NamedArguments) => Value;
export type Table<Self = Value> = [name: string, builtin: Builtin<Self>][];

export const NO_NAMED_ARGUMENTS: NamedArguments = new Map();

/**
 * Builtins from their Python signatures, such as `"indent(width?, first?)"`; `"e|escape()"` has two names.
 * Arguments are checked, and named ones put in their positions, before the function is called.
 */
export function define<Self = Value>(functions: Record<string, (self: Self, ...args: Value[]) => Value>): Table<Self> {
  return Object.entries(functions).flatMap(([signature, run]) => {
    const [names = "", list = ""] = signature.split(/[()]/);
    const declared = list ? list.split(", ") : [];
    const parameters = declared.map((parameter) => parameter.replace("?", ""));
    const required = declared.filter((parameter) => !parameter.endsWith("?")).length;
    return names.split("|").map((name): Table<Self>[number] => [
      name,
      (self, args, named) => {
        const fits = named.size === 0 && args.length >= required && args.length <= parameters.length;
        return run(self, ...(fits ? args : bind(name, parameters, required, args, named)));
      },
    ]);
  });
}

/** Charges each builtin for the text that goes in and comes out. */
export function meteredByText<Self extends Value>(table: Table<Self>): Table<Self> {
  return table.map(([name, builtin]) => [
    name,
    (self, args, named) => {
      chargeText(args.reduce<number>((sum, value) => sum + sizeOf(value), sizeOf(self)));
      for (const value of named.values()) chargeText(sizeOf(value));
      const result = builtin(self, args, named);
      // Text that came in over the limit may still be cut down in steps.
      if (sizeOf(result) > sizeOf(self)) {
        checkSize(sizeOf(result));
        chargeText(sizeOf(result) - sizeOf(self));
      }
      return result;
    },
  ]);
}

function sizeOf(value: Value): number {
  return isText(value) ? plainText(value).length : 0;
}

/** Arguments that were not given are left as holes, which take the function's own defaults. */
function bind(
  name: string,
  parameters: readonly string[],
  required: number,
  args: readonly Value[],
  named: NamedArguments,
): Value[] {
  const usage = `${name}(${parameters.join(", ")})`;
  if (args.length > parameters.length) fail("runtime", `Too many arguments for ${usage}.`);
  const bound = [...args];
  for (const [key, value] of named) {
    const index = parameters.indexOf(key);
    if (index < 0) fail("runtime", `${usage} has no argument ${quoted(key)}.${didYouMean(key, parameters)}`);
    if (index < args.length) fail("runtime", `${usage} was given "${key}" twice.`);
    bound[index] = value;
  }
  const absent = parameters.find((_, index) => index < required && bound[index] === undefined);
  return absent ? fail("runtime", `${usage} needs "${absent}".`) : bound;
}
