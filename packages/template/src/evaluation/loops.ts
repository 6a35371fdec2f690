import { TemplateFunction } from "../library/globals.js";
import { charge, fail } from "../rendering.js";
import type { For } from "../syntax/ast.js";
import { iterate } from "../values/access.js";
import { equals } from "../values/comparison.js";
import { deciding } from "../values/mask.js";
import { isTruthy, Sequence, TemplateObject, type Value } from "../values/value.js";
import { compileExpression } from "./expressions.js";
import { captureCall } from "./macros.js";
import type { Output } from "./output.js";
import { Scope } from "./scope.js";
import { compileBody, type Write } from "./statements.js";

export function compileLoop(node: For): Write {
  const evaluateItems = compileExpression(node.items);
  const condition = node.cond && deciding(compileExpression(node.cond));
  const body = compileBody(node.body);
  const otherwise = node.else_ && compileBody(node.else_);

  function scopeFor(item: Value, outer: Scope): Scope {
    charge(1);
    const scope = new Scope(outer);
    scope.assign(node.target, item);
    return scope;
  }

  function run(source: Value, depth: number, outer: Scope, output: Output): void {
    // A copy, so that a body that appends to the list does not go on for ever.
    const items = iterate(source).filter((item) => !condition || isTruthy(condition(scopeFor(item, outer))));
    const loop = new Loop(items, depth, (inner) => {
      if (!node.recursive) fail("runtime", 'To call loop(), add "recursive" to the end of the for tag.');
      return captureCall((captured) => run(inner, depth + 1, outer, captured));
    });
    for (const item of items) {
      const scope = scopeFor(item, outer);
      scope.set("loop", loop);
      body(scope, output);
      loop.index++;
    }
    if (items.length === 0) otherwise?.(new Scope(outer), output);
  }

  return (scope, output) => run(evaluateItems(scope), 0, scope, output);
}

class Loop extends TemplateObject {
  readonly typeName: string = "loop";
  index = 0;
  private lastSeen: Value = null;

  constructor(
    private readonly items: readonly Value[],
    private readonly depth: number,
    private readonly recurse: (items: Value) => Value,
  ) {
    super();
  }

  override call([items = null]: readonly Value[]): Value {
    return this.recurse(items);
  }

  override field(name: string): Value | undefined {
    const { index, items } = this;
    switch (name) {
      case "index":
        return index + 1;
      case "index0":
        return index;
      case "revindex":
        return items.length - index;
      case "revindex0":
        return items.length - index - 1;
      case "first":
        return index === 0;
      case "last":
        return index === items.length - 1;
      case "length":
        return items.length;
      case "depth":
        return this.depth + 1;
      case "depth0":
        return this.depth;
      case "previtem":
        return items[index - 1];
      case "nextitem":
        return items[index + 1];
      case "cycle":
        return new TemplateFunction((args) =>
          args.length === 0
            ? fail("runtime", "loop.cycle needs at least one value.")
            : (args[index % args.length] ?? null),
        );
      case "changed":
        return new TemplateFunction((args) => this.changed(new Sequence([...args])));
      default:
        return undefined;
    }
  }

  private changed(value: Value): boolean {
    const isSame = equals(this.lastSeen, value);
    this.lastSeen = value;
    return !isSame;
  }
}
