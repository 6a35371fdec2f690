import { didYouMean } from "../closest-name.js";
import { quoted } from "../errors.js";
import { TemplateFunction } from "../library/globals.js";
import { charge, current, fail } from "../rendering.js";
import type { Macro } from "../syntax/ast.js";
import { findReferences } from "../syntax/references.js";
import { dictOf } from "../values/comparison.js";
import { Missing, Sequence, type Text } from "../values/value.js";
import { compileExpression, type Evaluate } from "./expressions.js";
import { Output } from "./output.js";
import { Scope } from "./scope.js";
import { compileBody } from "./statements.js";

const MAX_CALL_DEPTH = 100;
const NO_CALLER = new Missing(() => 'There is no "caller": this macro was not used in a {% call %} block.');

/** Evaluates to the macro, closed over the scope where it is defined. */
export function compileMacro(node: Macro): Evaluate {
  const body = compileBody(node.body);
  const names = node.parameters.map(({ name }) => name);
  const parameters = node.parameters.map(({ name, fallback }) => {
    const absent = new Missing(() => `The macro "${node.name}" was not given "${name}".`);
    return { name, fallback: fallback ? compileExpression(fallback) : (): Missing => absent };
  });
  // As in Jinja2, a macro takes extra arguments only if it reads them.
  const reads = new Set(findReferences(node.body).references.map(({ path }) => path[0]));

  return (outer) =>
    new TemplateFunction((args, named) => {
      charge(parameters.length + named.size + 4);
      const scope = new Scope(outer);
      const extra = new Map(named);
      if (args.length > parameters.length && !reads.has("varargs")) {
        fail("runtime", `Too many arguments for the macro ${node.name}(${names.join(", ")}).`);
      }
      if (reads.has("caller")) {
        scope.set("caller", named.get("caller") ?? NO_CALLER);
        extra.delete("caller");
      }
      for (const [index, { name, fallback }] of parameters.entries()) {
        const given = index < args.length ? args[index] : named.get(name);
        if (index >= args.length) extra.delete(name);
        scope.set(name, given === undefined ? fallback(scope) : given);
      }
      const [unexpected] = extra.keys();
      if (reads.has("varargs")) scope.set("varargs", new Sequence(args.slice(parameters.length), "tuple"));
      if (reads.has("kwargs")) scope.set("kwargs", dictOf(extra));
      else if (unexpected !== undefined) {
        const hint = names.includes(unexpected) ? " It was given twice." : didYouMean(unexpected, names);
        fail("runtime", `The macro "${node.name}" cannot take ${quoted(unexpected)}.${hint}`);
      }
      return captureCall((output) => body(scope, output));
    }, "macro");
}

/** What a macro or a recursive loop prints. */
export function captureCall(write: (output: Output) => void): Text {
  if (++current.callDepth > MAX_CALL_DEPTH) {
    fail("limit", `Calls are nested past the limit of ${MAX_CALL_DEPTH} levels. Check that the recursion ends.`);
  }
  const output = new Output();
  write(output);
  current.callDepth--;
  return output.capture();
}
