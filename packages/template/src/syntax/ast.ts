import type { Place } from "../errors.js";

// nunjucks makes the nodes NodeList, Output, TemplateData, If, And, Or and Not. The rest follow their form.
type Node<Name extends string, Fields> = Place & { readonly typename: Name } & Readonly<Fields>;

export type ArithmeticOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

/** `name` is `*` or `**` for a spread, and undefined for a positional argument. */
export interface Argument {
  readonly name: string | undefined;
  readonly value: Expression;
}

export interface FilterCall extends Place {
  readonly name: string;
  readonly args: readonly Argument[];
}

export type Call = Node<"Call", { callee: Expression; args: readonly Argument[] }>;
export type Literal = Node<
  "Literal",
  {
    value: string | number | bigint | boolean | null;
    isFloat?: boolean;
    /** A string's value with `\1` and `\b` as they are written. */
    inRegex?: string;
  }
>;

export type Expression =
  | Literal
  | Call
  | Node<"Symbol", { value: string }>
  | Node<"List", { items: readonly Expression[]; isTuple: boolean }>
  | Node<"Dict", { pairs: readonly (readonly [Expression, Expression])[] }>
  | Node<"Lookup", { target: Expression; key: Expression }>
  | Node<"Slice", { target: Expression; bounds: readonly (Expression | undefined)[] }>
  | Node<"Filter", { target: Expression; filter: FilterCall }>
  | Node<"Test", { target: Expression; test: FilterCall }>
  | Node<"InlineIf", { cond: Expression; body: Expression; else_: Expression | undefined }>
  | Node<"And", { left: Expression; right: Expression }>
  | Node<"Or", { left: Expression; right: Expression }>
  | Node<"Not", { target: Expression }>
  | Node<"Sign", { target: Expression; negative: boolean }>
  | Node<"Arithmetic", { operator: ArithmeticOperator; left: Expression; right: Expression }>
  | Node<"Concat", { items: readonly Expression[] }>
  | Node<"Compare", { first: Expression; rest: readonly { operator: ComparisonOperator; value: Expression }[] }>;

/** What `set`, `for` or `with` assigns to: a name, `namespace.field`, or several to unpack into. */
export type Target =
  Node<"Name", { name: string; field: string | undefined }> | Node<"Unpack", { targets: readonly Target[] }>;

export interface Parameter {
  readonly name: string;
  readonly fallback: Expression | undefined;
}

export type Body = Node<"NodeList", { children: readonly Statement[] }>;
export type If = Node<"If", { cond: Expression; body: Body; else_: Body | If | null }>;
export type For = Node<
  "For",
  {
    target: Target;
    items: Expression;
    cond: Expression | undefined;
    recursive: boolean;
    body: Body;
    else_: Body | undefined;
  }
>;
export type Macro = Node<"Macro", { name: string; parameters: readonly Parameter[]; body: Body }>;

export type Statement =
  | Body
  | If
  | For
  | Macro
  | Node<"Output", { children: readonly [Expression | Node<"TemplateData", { value: string }>] }>
  | Node<"Set", { target: Target; value: Expression }>
  /** A `set` block when it has a target, a `filter` block when it has none. */
  | Node<"Capture", { target: Target | undefined; filters: readonly FilterCall[]; body: Body }>
  | Node<"With", { bindings: readonly (readonly [Target, Expression])[]; body: Body }>
  | Node<"CallBlock", { call: Call; caller: Macro }>
  | Node<"Do", { value: Expression }>;

export function placeOf({ lineno, colno }: Place): Place {
  return { lineno, colno };
}

/** The expressions directly inside one, in the order they are written. */
export function operandsOf(node: Expression): readonly Expression[] {
  switch (node.typename) {
    case "Literal":
    case "Symbol":
      return [];
    case "List":
    case "Concat":
      return node.items;
    case "Dict":
      return node.pairs.flat();
    case "Lookup":
      return [node.target, node.key];
    case "Slice":
      return [node.target, ...node.bounds.filter((bound) => bound !== undefined)];
    case "Call":
      return [node.callee, ...valuesOf(node.args)];
    case "Filter":
      return [node.target, ...valuesOf(node.filter.args)];
    case "Test":
      return [node.target, ...valuesOf(node.test.args)];
    case "InlineIf":
      return node.else_ ? [node.body, node.cond, node.else_] : [node.body, node.cond];
    case "And":
    case "Or":
    case "Arithmetic":
      return [node.left, node.right];
    case "Not":
    case "Sign":
      return [node.target];
    case "Compare":
      return [node.first, ...valuesOf(node.rest)];
  }
}

export function valuesOf(holders: readonly { readonly value: Expression }[]): Expression[] {
  return holders.map((holder) => holder.value);
}

/** The text of a string literal; undefined for anything else. */
export function literalText(node: Expression | undefined): string | undefined {
  return node?.typename === "Literal" && typeof node.value === "string" ? node.value : undefined;
}

export const GUARDING_TESTS: ReadonlySet<string> = new Set(["defined", "undefined", "started"]);

/** Whether a filter or test is one that exists to deal with a missing value. */
export function guardsItsTarget(node: Expression): boolean {
  if (node.typename === "Filter") return node.filter.name === "default" || node.filter.name === "d";
  return node.typename === "Test" && GUARDING_TESTS.has(node.test.name);
}
