import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DEFAULT_SOURCES } from "@stepgate/default-sources";
import { tempDirectory } from "@stepgate/test-support";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "./docs/pages.js";

const LISTS = ["executors", "channels", "checks", "approvalChannels", "sources"];
const NAMES = new Set([
  ...Object.keys(DEFAULT_SOURCES),
  ...readdirSync(join(ROOT, "packages")).flatMap((folder) => {
    const { stepgate = {} } = JSON.parse(readFileSync(join(ROOT, "packages", folder, "package.json"), "utf8"));
    return LISTS.flatMap((list) => stepgate[list] ?? []);
  }),
]);
const VENDORS = /openclaw|telegram|slack|msteams|microsoft|alertmanager|github|grafana|pagerduty|sentry\b|datadog/gi;
const SOURCES = ["engine", "server", "cli"].flatMap((app) =>
  readdirSync(join(ROOT, "apps", app, "src"), { recursive: true })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => join(ROOT, "apps", app, "src", file)),
);

/** The type of what may stand in the literal's place. */
function allowedAt(literal, checker) {
  const { parent } = literal;
  if (ts.isLiteralTypeNode(parent))
    return checker.getTypeAtLocation(ts.isUnionTypeNode(parent.parent) ? parent.parent : parent);
  if (ts.isCaseClause(parent)) return checker.getTypeAtLocation(parent.parent.parent.expression);
  if (ts.isBinaryExpression(parent) && /^[!=]==$/.test(parent.operatorToken.getText()))
    return checker.getTypeAtLocation(parent.left === literal ? parent.right : parent.left);
  if (ts.isArrayLiteralExpression(parent) && ts.isAsExpression(parent.parent))
    return checker.getTypeAtLocation(parent.parent).getNumberIndexType();
  return checker.getContextualType(literal);
}

/**
 * Some names are words of the format too, as `pipeline` is a kind of file. The compiler tells them apart: such a word is
 * one of a closed set, with others that name no package's part. An executor's name is any string.
 */
function isOwnWord(literal, checker) {
  const type = allowedAt(literal, checker);
  // Such as an engine event's `type: "wait"`, which tells the members of a union apart.
  const property = ts.isLiteralTypeNode(literal.parent) ? literal.parent.parent : literal.parent;
  if (type?.isStringLiteral() && ["type", "kind"].includes(property.name?.getText())) return true;
  const words = type?.isUnion() ? type.types.filter((one) => one.isStringLiteral()).map(({ value }) => value) : [];
  return words.includes(literal.text) && words.some((word) => !NAMES.has(word));
}

function findNames(files) {
  const options = { strict: true, skipLibCheck: true, module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ESNext };
  const program = ts.createProgram(files, options);
  const checker = program.getTypeChecker();
  return files.flatMap((file) => {
    const source = program.getSourceFile(file);
    const found = [...source.text.matchAll(VENDORS)].map((match) => [match.index, match[0]]);
    const visit = (node) => {
      if (ts.isStringLiteralLike(node) && NAMES.has(node.text) && !isOwnWord(node, checker))
        found.push([node.getStart(), node.text]);
      ts.forEachChild(node, visit);
    };
    visit(source);
    return found.map(
      ([at, name]) => `${relative(ROOT, file)}:${source.getLineAndCharacterOfPosition(at).line + 1} ${name}`,
    );
  });
}

test("the engine, the server and the command name no executor, chat or sender", () => {
  expect([...NAMES]).toEqual(expect.arrayContaining(["pipeline", "notify", "webhook", "agent", "slack", "generic"]));
  expect(findNames(SOURCES)).toEqual([]);
}, 180_000);

test("the search finds each way to name one", () => {
  const text = `declare const executor: string, kind: "pipeline" | "step", get: (name: string) => void;
    executor === "pipeline";
    get("agent");
    const FAILURE_CHANNEL = "webhook";
    const some = ["human", "shell"] as const;
    switch (executor) { case "notify": }
    const { telegram_id } = {} as any;
    kind === "pipeline";`;
  const found = findNames([join(tempDirectory({ "planted.ts": text }), "planted.ts")]);
  expect(found.map((place) => place.split(":")[1]).sort()).toEqual([
    "2 pipeline",
    "3 agent",
    "4 webhook",
    "5 human",
    "5 shell",
    "6 notify",
    "7 telegram",
  ]);
});
