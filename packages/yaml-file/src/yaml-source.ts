import type { Path, Problem, StepProblem } from "@stepgate/core";
import { type ConfigCheck, checkConfig, valueAt } from "@stepgate/core/host";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type LineCounter,
  type Node,
  type Pair,
  type YAMLMap,
} from "yaml";

type Schema<Value> = Parameters<typeof checkConfig<Value>>[0];

export interface ParsedText {
  readonly text: string;
  readonly document: Document;
  readonly lines: LineCounter;
}

/** A line and a column inside a string value, both from 1. */
export interface TextPosition {
  readonly line?: number;
  readonly column?: number;
}

interface Found {
  readonly key?: Node;
  readonly node?: Node;
  readonly exact: boolean;
}

interface MapIndex {
  readonly byKey: ReadonlyMap<string, Pair>;
  readonly merged: readonly Pair[];
}

// Every number in a file may be looked up, so a look-up must not search.
const indexes = new WeakMap<YAMLMap, MapIndex>();
const targets = new WeakMap<Node, Node | undefined>();

/** Data that a person wrote, which can point back at its own text and collects what is wrong with it. */
export class YamlSource {
  readonly problems: Problem[] = [];

  /** Without `parsed`, as for data given in code, every problem is at line 1. `value` is undefined if unreadable. */
  constructor(
    readonly file: string,
    readonly value: unknown,
    private readonly parsed?: ParsedText,
  ) {}

  get text(): string | undefined {
    return this.parsed?.text;
  }

  get hasErrors(): boolean {
    return this.problems.some(({ severity }) => severity === "error");
  }

  /** Places a problem at its key, or at the nearest one above that exists. `inside` points into a string value. */
  locate(problem: StepProblem, inside?: TextPosition): Problem {
    const { line, col } = this.parsed?.lines.linePos(this.offsetOf(problem.path, inside)) ?? { line: 1, col: 1 };
    return { ...problem, file: this.file, line, column: col };
  }

  report(problem: StepProblem, inside?: TextPosition): void {
    this.problems.push(this.locate(problem, inside));
  }

  /** Checks the value at a path, and reports what the schema refuses. */
  async check<Value>(
    schema: Schema<Value>,
    at: Path = [],
    value: unknown = valueAt(this.value, at),
  ): Promise<ConfigCheck<Value>> {
    const checked = await checkConfig(schema, value, { sourceText: (path) => this.sourceText([...at, ...path]) });
    for (const problem of checked.problems) this.report({ ...problem, path: [...at, ...problem.path] });
    return checked;
  }

  /** A scalar as it was typed. */
  sourceText(path: Path): string | undefined {
    const { node, exact } = this.find(path);
    return exact && isScalar(node) ? node.source : undefined;
  }

  /** A number as it was typed, also one that became text for its length. Undefined for anything else. */
  typedNumber(path: Path): string | undefined {
    const { node, exact } = this.find(path);
    if (!exact || !isScalar(node) || node.type !== "PLAIN" || node.tag) return undefined;
    return typeof node.value === "number" || /^[-+]?\d+$/.test(node.source ?? "") ? node.source : undefined;
  }

  private offsetOf(path: Path, inside?: TextPosition): number {
    const { key, node, exact } = this.find(path);
    const start = node?.range?.[0] ?? 0;
    if (!exact || !inside || !isScalar(node)) return key?.range?.[0] ?? start;
    // Quoting and folding change a string, so look for its line in the text instead of counting.
    const typed = this.parsed?.text.slice(start, node.range?.[1]) ?? "";
    const lines = String(node.value)
      .split("\n")
      .slice(0, inside.line ?? 1);
    let offset = 0;
    for (const [index, line] of lines.entries()) {
      const found = typed.indexOf(line, offset);
      if (found === -1) return start;
      offset = index === lines.length - 1 ? found + (inside.column ?? 1) - 1 : found + line.length;
    }
    return start + offset;
  }

  private find(path: Path): Found {
    let found: Found = { node: this.resolve(this.parsed?.document.contents), exact: true };
    for (const part of path) {
      const pair = this.pairIn(found.node, String(part));
      const item = isSeq(found.node) ? this.resolve(found.node.items[Number(part)]) : undefined;
      if (!pair && !item) return { ...found, exact: false };
      found = { key: this.resolve(pair?.key), node: item ?? this.resolve(pair?.value), exact: true };
    }
    return found;
  }

  private pairIn(node: Node | undefined, name: string, searched: Set<Node> = new Set()): Pair | undefined {
    // A file that was refused may merge a mapping into itself, or one mapping very many times.
    if (!isMap(node) || searched.has(node)) return undefined;
    searched.add(node);
    const { byKey, merged } = indexOf(node);
    const own = byKey.get(name);
    if (own) return own;
    const maps = merged.flatMap(({ value }) => (isSeq(value) ? value.items : [value]));
    return maps.map((map) => this.pairIn(this.resolve(map), name, searched)).find(Boolean);
  }

  private resolve(node: unknown): Node | undefined {
    if (!isAlias(node)) return isNode(node) ? node : undefined;
    if (!targets.has(node)) targets.set(node, this.parsed && node.resolve(this.parsed.document));
    return targets.get(node);
  }
}

function indexOf(map: YAMLMap): MapIndex {
  let index = indexes.get(map);
  if (!index) {
    index = {
      byKey: new Map(map.items.flatMap((pair) => (isScalar(pair.key) ? [[String(pair.key.value), pair]] : []))),
      merged: map.items.filter(({ key }) => isScalar(key) && key.source === "<<"),
    };
    indexes.set(map, index);
  }
  return index;
}
