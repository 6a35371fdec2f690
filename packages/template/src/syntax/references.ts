import { envNamesIn, splitEnvText } from "../env.js";
import { GLOBALS } from "../library/globals.js";
import type { Reference } from "../types.js";
import {
  type Body,
  type Expression,
  guardsItsTarget,
  type Macro,
  operandsOf,
  type Statement,
  type Target,
  valuesOf,
} from "./ast.js";

/** The names that a block assigns, and its macros, whose bodies see whatever the block assigns later. */
interface Locals {
  readonly names: Set<string>;
  readonly macros: (() => void)[];
}

/** Paths known to be defined where a read happens. */
interface Guards {
  readonly paths: ReadonlySet<string>;
  readonly outer: Guards | undefined;
}

/** What a template reads from outside: variables and `${NAME}`s. */
export function findReferences(root: Body | Expression): { references: Reference[]; envNames: string[] } {
  const finder = new ReferenceFinder();
  finder.block([], () =>
    root.typename === "NodeList" ? finder.statement(root, undefined) : finder.expression(root, undefined),
  );
  const references = finder.references.sort((a, b) => a.line - b.line || a.column - b.column);
  return { references, envNames: [...finder.envNames] };
}

class ReferenceFinder {
  readonly references: Reference[] = [];
  readonly envNames: Set<string> = new Set();
  private readonly blocks: Locals[] = [];

  block(names: readonly string[], visit: () => void): void {
    const locals: Locals = { names: new Set(names), macros: [] };
    this.blocks.push(locals);
    visit();
    for (const visitMacro of locals.macros) visitMacro();
    this.blocks.pop();
  }

  statement(node: Statement, guards: Guards | undefined): void {
    const read = (expression: Expression): void => this.expression(expression, guards);
    switch (node.typename) {
      case "NodeList":
        for (const child of node.children) this.statement(child, guards);
        break;
      case "Output":
        if (node.children[0].typename === "TemplateData") this.text(node.children[0].value);
        else read(node.children[0]);
        break;
      case "If":
        read(node.cond);
        this.statement(node.body, given(node.cond, true, guards));
        if (node.else_) this.statement(node.else_, given(node.cond, false, guards));
        break;
      case "For": {
        const { target, cond, body, else_ } = node;
        read(node.items);
        if (cond) this.block(namesIn(target), () => read(cond));
        this.block([...namesIn(target), "loop"], () => this.statement(body, cond ? given(cond, true, guards) : guards));
        if (else_) this.block([], () => this.statement(else_, guards));
        break;
      }
      case "Set":
        read(node.value);
        this.declare(namesIn(node.target));
        break;
      case "Capture":
        for (const filter of node.filters) valuesOf(filter.args).forEach(read);
        this.block([], () => this.statement(node.body, guards));
        if (node.target) this.declare(namesIn(node.target));
        break;
      case "With":
        for (const [, value] of node.bindings) read(value);
        this.block(
          node.bindings.flatMap(([target]) => namesIn(target)),
          () => this.statement(node.body, guards),
        );
        break;
      case "Macro":
        this.declare([node.name]);
        this.blocks.at(-1)?.macros.push(() => this.macro(node, guards));
        break;
      case "CallBlock":
        read(node.call);
        this.macro(node.caller, guards);
        break;
      case "Do":
        read(node.value);
    }
  }

  expression(node: Expression, guards: Guards | undefined, isGuarded = false): void {
    const path = constantPath(node);
    if (path) {
      if (this.blocks.some(({ names }) => names.has(path[0]))) return;
      const guarded = isGuarded || isCovered(path, guards);
      this.references.push({ path, guarded, line: node.lineno + 1, column: node.colno + 1 });
    } else if (node.typename === "Literal") {
      if (typeof node.value === "string") this.text(node.value);
    } else if (node.typename === "And" || node.typename === "Or") {
      this.expression(node.left, guards);
      this.expression(node.right, given(node.left, node.typename === "And", guards));
    } else if (node.typename === "InlineIf") {
      this.expression(node.cond, guards);
      this.expression(node.body, given(node.cond, true, guards), isGuarded);
      if (node.else_) this.expression(node.else_, given(node.cond, false, guards), isGuarded);
    } else if (node.typename === "Call") {
      const { callee } = node;
      const isGlobal = callee.typename === "Symbol" && GLOBALS.has(callee.value);
      const receiver = callee.typename === "Lookup" ? operandsOf(callee) : isGlobal ? [] : [callee];
      for (const operand of [...receiver, ...valuesOf(node.args)]) this.expression(operand, guards);
    } else {
      for (const [index, operand] of operandsOf(node).entries()) {
        this.expression(operand, guards, index === 0 && guardsItsTarget(node));
      }
    }
  }

  private macro({ parameters, body }: Macro, guards: Guards | undefined): void {
    this.block([...parameters.map(({ name }) => name), "varargs", "kwargs", "caller"], () => {
      for (const { fallback } of parameters) if (fallback) this.expression(fallback, guards);
      this.statement(body, guards);
    });
  }

  private declare(names: readonly string[]): void {
    for (const name of names) this.blocks.at(-1)?.names.add(name);
  }

  private text(text: string): void {
    for (const name of envNamesIn(splitEnvText(text))) this.envNames.add(name);
  }
}

function namesIn(target: Target): string[] {
  if (target.typename === "Unpack") return target.targets.flatMap(namesIn);
  return target.field === undefined ? [target.name] : [];
}

function constantPath(node: Expression): [string, ...string[]] | undefined {
  if (node.typename === "Symbol") return [node.value];
  if (node.typename !== "Lookup" || node.key.typename !== "Literal") return undefined;
  const path = constantPath(node.target);
  path?.push(String(node.key.value));
  return path;
}

/** The guards in force where `condition` is known to have come out as `outcome`. */
function given(condition: Expression, outcome: boolean, outer: Guards | undefined): Guards | undefined {
  const paths = new Set<string>();
  collectDefined(condition, outcome, paths);
  return paths.size === 0 ? outer : { paths, outer };
}

function collectDefined(node: Expression, outcome: boolean, paths: Set<string>): void {
  if (node.typename === "Not") collectDefined(node.target, !outcome, paths);
  if (node.typename === (outcome ? "And" : "Or")) {
    for (const operand of operandsOf(node)) collectDefined(operand, outcome, paths);
  }
  if (node.typename === "Test" && (outcome ? ["defined", "started"] : ["undefined"]).includes(node.test.name)) {
    const path = constantPath(node.target);
    if (path) paths.add(path.join("\0"));
  }
}

function isCovered(path: readonly string[], guards: Guards | undefined): boolean {
  if (!guards) return false;
  let prefix = "";
  for (const [index, key] of path.entries()) {
    prefix = index === 0 ? key : `${prefix}\0${key}`;
    for (let known: Guards | undefined = guards; known; known = known.outer) if (known.paths.has(prefix)) return true;
  }
  return false;
}
