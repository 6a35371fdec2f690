import type { Problem } from "@stepgate/core";
import { isNestedDeeperThan } from "@stepgate/core/host";
import { Composer, type CST, type Document, isMap, isScalar, LineCounter, Parser, visit, type YAMLError } from "yaml";
import { YamlSource } from "./yaml-source.js";

export interface YamlLimits {
  readonly file_bytes: number;
  readonly nesting_depth: number;
  readonly yaml_aliases: number;
}

export const DEFAULT_YAML_LIMITS: YamlLimits = { file_bytes: 1024 * 1024, nesting_depth: 64, yaml_aliases: 1000 };

const ADVICE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that holds ": ".',
  BAD_INDENT: "Check the indentation.",
  MULTILINE_IMPLICIT_KEY: "Check the indentation, and that the key is followed by a colon and a space.",
  UNEXPECTED_TOKEN: "Put quotes around a value that starts with {, [ or a quote.",
};

type Report = (severity: Problem["severity"], offset: number, message: string) => void;

/** Never throws: what is wrong is in the result's `problems`. */
export function parseYaml(written: string, file: string, limits: YamlLimits = DEFAULT_YAML_LIMITS): YamlSource {
  if (Buffer.byteLength(written) > limits.file_bytes) return tooLarge(file, limits);
  const text = written.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const lines = new LineCounter();
  const problems: Problem[] = [];
  const report: Report = (severity, offset, message) => {
    const { line, col } = lines.linePos(offset);
    problems.push({ severity, file, line: Math.max(line, 1), column: Math.max(col, 1), path: [], message });
  };

  const document = composeDocument(text, lines, limits, report);
  const readable = document && !problems.some(({ severity }) => severity === "error");
  const value = readable ? toData(document, limits, report) : undefined;
  const source = new YamlSource(file, value, document && { text, document, lines });
  source.problems.push(...problems);
  return source;
}

export function unreadable(file: string, message: string): YamlSource {
  const source = new YamlSource(file, undefined);
  source.report({ severity: "error", path: [], message });
  return source;
}

export function tooLarge(file: string, limits: YamlLimits): YamlSource {
  return unreadable(file, `The file is larger than ${limits.file_bytes} bytes. Split it, or raise limits.file_bytes.`);
}

function tooDeep(limits: YamlLimits): string {
  return `The file is nested more than ${limits.nesting_depth} deep. Flatten it, or raise limits.nesting_depth.`;
}

function composeDocument(text: string, lines: LineCounter, limits: YamlLimits, report: Report): Document | undefined {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  try {
    tokens.push(...parser.parse(text));
  } catch {
    report("error", 0, tooDeep(limits));
    return undefined;
  }
  // The composer recurses, so depth is measured first.
  const deep = tokens.map((token) => findTooDeep(token, limits.nesting_depth + 1)).find(Boolean);
  if (deep) {
    report("error", deep.offset, tooDeep(limits));
    return undefined;
  }
  const documents = [
    ...new Composer({ merge: true, uniqueKeys: false, logLevel: "silent" }).compose(tokens, true, text.length),
  ];
  const filled = documents.filter(
    ({ contents, errors }) => errors.length > 0 || (contents && !(isScalar(contents) && contents.value === null)),
  );
  const [document = documents[0], second] = filled;
  if (!document) return undefined;
  if (second) report("error", second.range[0], "The file holds a second YAML document. Give each its own file.");
  // Later errors mostly follow from the first.
  const [error] = document.errors;
  if (error) report("error", error.pos[0], `Not valid YAML: ${error.message}. ${ADVICE[error.code] ?? ""}`.trim());
  else checkNodes(document, report);
  for (const { pos, message } of document.warnings)
    report("warning", pos[0], `${message}. Put quotes around text that starts with "!".`);
  return document;
}

function findTooDeep(token: CST.Token | null | undefined, depth: number): CST.Token | undefined {
  if (token?.type === "document") return findTooDeep(token.value, depth);
  if (!token || !("items" in token)) return undefined;
  if (depth === 0) return token;
  for (const item of token.items) {
    const found = findTooDeep(item.key, depth - 1) ?? findTooDeep(item.value, depth - 1);
    if (found) return found;
  }
  return undefined;
}

function checkNodes(document: Document, report: Report): void {
  const anchors = new Set<string>();
  visit(document, {
    Alias(_, alias) {
      if (anchors.has(alias.source)) return;
      report(
        "error",
        alias.range?.[0] ?? 0,
        `No anchor &${alias.source} comes before this. Add one, or put quotes around text that starts with "*".`,
      );
    },
    Value(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (!isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (isMap(key) && node.flow) {
          report(
            "error",
            node.range?.[0] ?? 0,
            'YAML reads a value that starts with {{ as a mapping. Put quotes around it: "{{ … }}".',
          );
        } else if (isScalar(key)) {
          if (seen.has(key.value))
            report(
              "warning",
              key.range?.[0] ?? 0,
              `The key "${key.source}" is repeated, and the last one wins. Remove one.`,
            );
          seen.add(key.value);
        }
      }
    },
  });
}

function toData(document: Document, limits: YamlLimits, report: Report): unknown {
  const tooManyAliases = "Aliases expand too far. Use fewer, or raise limits.yaml_aliases and limits.file_bytes.";
  try {
    const value: unknown = document.toJS({ maxAliasCount: limits.yaml_aliases });
    // An alias can nest data deeper, or inside itself, and can repeat a long text.
    if (isNestedDeeperThan(value, limits.nesting_depth)) report("error", 0, tooDeep(limits));
    else if (expandedSize(value) > limits.file_bytes * 10) report("error", 0, tooManyAliases);
    else return value;
  } catch (error) {
    const { message } = error as Error;
    report("error", 0, /alias count/.test(message) ? tooManyAliases : `Not valid YAML: ${message}.`);
  }
  return undefined;
}

function expandedSize(value: unknown): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length : 1;
  return Object.values(value).reduce<number>((sum, item) => sum + expandedSize(item), 1);
}
