import { quoted } from "../errors.js";
import { Namespace } from "../library/globals.js";
import { callBack, charge, current, fail } from "../rendering.js";
import type { Target } from "../syntax/ast.js";
import { iterate } from "../values/access.js";
import { toTrusted } from "../values/plain-data.js";
import { readOwn, undefinedName, type Value } from "../values/value.js";

/** The names that a template has set. A loop's body, a macro and a block each get their own. */
export class Scope {
  private locals: Map<string, Value> | undefined;

  constructor(private readonly outer?: Scope) {}

  find(name: string): Value | undefined {
    const value = this.locals?.get(name);
    return value === undefined ? this.outer?.find(name) : value;
  }

  set(name: string, value: Value): void {
    this.locals ??= new Map();
    this.locals.set(name, value);
  }

  assign(target: Target, value: Value): void {
    current.place = target;
    if (target.typename === "Unpack") {
      const items = iterate(value);
      if (items.length !== target.targets.length) {
        fail(
          "runtime",
          `Expected ${target.targets.length} values to unpack, but got ${items.length}. For a dict, loop over .items().`,
        );
      }
      charge(items.length);
      for (const [index, inner] of target.targets.entries()) this.assign(inner, items[index] ?? null);
    } else if (target.field === undefined) {
      this.set(target.name, value);
    } else {
      const namespace = this.find(target.name);
      if (!(namespace instanceof Namespace)) {
        fail(
          "runtime",
          `Only a namespace's fields can be set, and ${quoted(target.name)} is not one. Make one with namespace().`,
        );
      }
      namespace.fields.set(target.field, value);
    }
  }
}

/** One of the caller's variables. */
export function readVariable(name: string, guarded: boolean): Value {
  const { variables, options } = current;
  const value = readOwn(variables, name);
  if (value !== undefined) {
    const isTrusted = (options.escape === "url" || options.escape === "form") && options.trusted?.has(name);
    return isTrusted ? toTrusted(value) : value;
  }
  if (options.onMissing) callBack(options.onMissing, { container: undefined, key: name, guarded });
  return undefinedName(name, variables);
}
