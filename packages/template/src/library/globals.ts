import { charge, fail } from "../rendering.js";
import { iterate } from "../values/access.js";
import { dictOf } from "../values/comparison.js";
import { asInteger } from "../values/numbers.js";
import { toText } from "../values/printing.js";
import {
  isMapping,
  mappingEntries,
  type NamedArguments,
  Sequence,
  TemplateObject,
  type Value,
} from "../values/value.js";
import { TIME_FUNCTIONS } from "./times.js";

type Callable = (args: readonly Value[], named: NamedArguments) => Value;

export class TemplateFunction extends TemplateObject {
  constructor(
    override readonly call: Callable,
    readonly typeName: string = "function",
  ) {
    super();
  }
}

export class Namespace extends TemplateObject {
  readonly typeName: string = "namespace";

  constructor(readonly fields: Map<string, Value>) {
    super();
  }

  override field(name: string): Value | undefined {
    return this.fields.get(name);
  }
}

class Cycler extends TemplateObject {
  readonly typeName: string = "cycler";
  private position = 0;

  constructor(private readonly items: readonly Value[]) {
    super();
    if (items.length === 0) fail("runtime", "cycler needs at least one value.");
  }

  override field(name: string): Value | undefined {
    if (name === "current") return this.items[this.position % this.items.length];
    if (name === "next") return new TemplateFunction(() => this.items[this.position++ % this.items.length] ?? null);
    if (name !== "reset") return undefined;
    return new TemplateFunction(() => {
      this.position = 0;
      return null;
    });
  }
}

/** These names mean the function only where they are called, so a variable may be called `namespace`. */
export const GLOBALS: ReadonlyMap<string, Callable> = new Map<string, Callable>([
  ["range", range],
  ["dict", (args, named) => dictOf(entriesFrom(args, named))],
  [
    "namespace",
    (args, named) => new Namespace(new Map(entriesFrom(args, named).map(([key, value]) => [toText(key), value]))),
  ],
  ["cycler", (args) => new Cycler(args)],
  ["joiner", joiner],
  ...TIME_FUNCTIONS.map(([name, run]): [string, Callable] => [name, (args, named) => run(null, args, named)]),
]);

/** The arguments of `dict(…)`: a dict or a list of pairs, then named values. */
export function entriesFrom(args: readonly Value[], named: NamedArguments): (readonly [Value, Value])[] {
  const [source] = args;
  if (args.length > 1) fail("runtime", "Expected at most one dict or list of pairs, then named values.");
  return [...(source === undefined ? [] : pairsIn(source)), ...named];
}

export function pairsIn(source: Value): (readonly [Value, Value])[] {
  if (isMapping(source)) return mappingEntries(source);
  return iterate(source).map((pair) => {
    const [key, value, extra] = iterate(pair);
    if (key === undefined || value === undefined || extra !== undefined)
      fail("runtime", "Expected pairs of a key and a value.");
    return [key, value];
  });
}

function range(args: readonly Value[], named: NamedArguments): Sequence {
  if (args.length === 0 || args.length > 3 || named.size > 0)
    fail("runtime", "range takes (stop) or (start, stop, step).");
  const [start = 0, stop = 0, step = 1] = (args.length === 1 ? [0, ...args] : args).map(asInteger);
  if (step === 0) fail("runtime", "The step of a range cannot be 0.");
  const length = Math.max(0, Math.ceil((stop - start) / step));
  charge(length);
  const items: number[] = [];
  for (let index = 0; index < length; index++) items.push(start + index * step);
  return new Sequence(items, "range");
}

function joiner(args: readonly Value[], named: NamedArguments): TemplateFunction {
  const separator = args[0] ?? named.get("sep") ?? ", ";
  let calls = 0;
  return new TemplateFunction(() => (calls++ === 0 ? "" : separator));
}
