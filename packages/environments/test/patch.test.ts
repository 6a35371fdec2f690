import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyHunks } from "../src/patch/apply-hunks.js";
import { parsePatch } from "../src/patch/parse-patch.js";
import { makeWorkspace, patch } from "./helpers.js";

const update = (content, ...lines) =>
  applyHunks(
    "f",
    Buffer.from(content, "latin1"),
    parsePatch(patch("*** Update File: f", ...lines).patch)[0].hunks,
  ).toString("latin1");

const utf8 = (text) => Buffer.from(text).toString("latin1");

test.each([
  ["CRLF", "a\r\nb\r\n", [" a", "-b", "+c", "+d"], "a\r\nc\r\nd\r\n"],
  ["mixed line ends", "a\r\nb\nc\nd\n", ["-c", "+x"], "a\r\nb\nx\nd\n"],
  ["no last newline", "a\nb", [" b", "+c"], "a\nb\nc"],
  ["a byte order mark and Latin-1", "\xEF\xBB\xBFa\n\xE9\n", ["-a", "+b"], "\xEF\xBB\xBFb\n\xE9\n"],
  ["an anchor", "[a]\nn=1\n[b]\nn=1\n", ["@@ [b]", "-n=1", "+n=2"], "[a]\nn=1\n[b]\nn=2\n"],
  ["a repeated anchor", "[a]\nn=1\n", ["@@ [a]", " [a]", "-n=1"], "[a]\n"],
  ["line numbers", "a\nb\n", ["@@ -1,2 +1,2 @@", "-b", "+c"], "a\nc\n"],
  ["the end of the file", "x\ny\nx\n", ["-x", "+z", "*** End of File"], "x\ny\nz\n"],
  ["context with other spacing", "\ta \nb\n", ["   a", "-b", "+c"], "\ta \nc\n"],
  ["an exact match before a loose one", " a\na\n", ["-a", "+b"], " a\nb\n"],
  ["a blank context line, and blank spacing", "a\n\nb\n", [" a", "", "-b", "+c", ""], "a\n\nc\n"],
  ["Latin-1 context as read_file shows it", "caf\xE9\nb\n", [" caf\uFFFD", "-b", "+c"], "caf\xE9\nc\n"],
  ["plain punctuation", utf8("1–2\u00A0“a”\nit’s\n"), [' 1-2 "a"', "-it's", "+é"], utf8("1–2\u00A0“a”\né\n")],
  ["typographic punctuation", "a - b\nc\n", [" a — b", "-c"], "a - b\n"],
  ["a plain anchor", utf8("n\n# a – b\nn\n"), ["@@ a - b", "-n"], utf8("n\n# a – b\n")],
  ["exact punctuation before a loose one", utf8("a–b\na-b\n"), ["-a-b"], utf8("a–b\n")],
  ["line numbers that choose", "x\ny\nx\ny\n", ["@@ -3,2 +3,2 @@", " x", "-y", "+z"], "x\ny\nx\nz\n"],
  ["line numbers that are a little off", "x\na\nb\nc\nx\n", ["@@ -4 +4 @@", "-x", "+z"], "x\na\nb\nc\nz\n"],
  ["line numbers alone", "a\nb\n", ["@@ -0,0 +1 @@", "+0", "@@ -1,0 +3 @@", "+1"], "0\na\n1\nb\n"],
  ["too little indentation", "  if a:\n    x\n", [" if a:", "-  x", "+  y"], "  if a:\n    y\n"],
  ["spaces for a tab", "all:\n\tcc a\n", [" all:", "-    cc a", "+    cc b"], "all:\n\tcc b\n"],
  ["context with no sign", "  a\n  b\n", ["  a", "+  c", "  b"], "  a\n  c\n  b\n"],
  ["an empty file", "", ["+a"], "a\n"],
  ["two hunks", "x\nx\n", ["@@", "-x", "+1", "@@", "-x", "+2"], "1\n2\n"],
])("an update copes with %s", (_, before, lines, after) => {
  expect(update(before, ...lines)).toBe(after);
});

test.each([
  ["all:\n\tcc a\n", [" all:", "     cc a", "+    cc b"]],
  ["    x\n", ["-x", "+if a:", "+  x"]],
  ["  if a:\n    x\n", [" if a:", "-x", "+y"]],
])("an update whose indentation would be a guess is refused with the file's lines (%#)", (before, lines) => {
  expect(() => update(before, ...lines)).toThrow(`from line 1 are:\n${before.trimEnd()}`);
});

test("the result says where a hunk went if it fits in several places", async () => {
  const { workspace, work } = await makeWorkspace();
  const resultOf = async (header) => {
    writeFileSync(join(work, "f"), "[a]\nx\n[b]\nx\n");
    return (await workspace.call("apply_patch", patch("*** Update File: f", header, "-x", "+y"))).text;
  };
  expect(await resultOf("@@")).toMatch(/^Updated f\n {2}Hunk 1 matched in 2 places and was applied at line 2\./);
  expect(await resultOf("@@ -9 +9 @@")).toMatch(/2 places and was applied at line 4\./);
  for (const header of ["@@ [a]", "@@ -4 +4 @@"]) expect(await resultOf(header)).toBe("Updated f");
});

test.each([
  ["diff --git a b", /must start with/],
  ["*** Begin Patch\n*** Add File: a\n+cut off", /must end with/],
  [`cd other && apply_patch <<EOF\n${patch("*** Delete File: a").patch}\nEOF`, /must start with/],
  ["<<EOF\n*** Begin Patch\n*** Add File: a\n+cut off\nEOF", /must end with/],
  [patch().patch, /changes no file/],
  [patch("*** Add File: a", "text").patch, /Line 3 .* must start with \+/],
  [patch("*** Update File: a", " only context").patch, /no line that starts with/],
  [patch("*** Rename File: a").patch, /Line 2/],
])("a malformed patch is explained (%#)", (text, message) => {
  expect(() => parsePatch(text)).toThrow(message);
});

test("replacing any run of lines changes exactly those", () => {
  const lines = fc.array(fc.string(), { maxLength: 5 });
  fc.assert(
    fc.property(lines, lines, lines, lines, fc.constantFrom("\n", "\r\n"), (above, old, added, below, end) => {
      const text = (middle) => [...above, "the unique context", ...middle, ...below].map((one) => one + end).join("");
      const hunk = [" the unique context", ...old.map((one) => `-${one}`), "+new", ...added.map((one) => `+${one}`)];
      expect(update(text(old), ...hunk)).toBe(text(["new", ...added]));
    }),
    { seed: 3 },
  );
});

test.each(["<<EOF", "<<'EOF'", '<<"EOF"', "apply_patch << 'EOF'"])("a patch may be wrapped in %s", (opening) => {
  const plain = patch("*** Add File: a", "+EOF").patch;
  expect(parsePatch(`${opening}\n${plain}\nEOF\n`)).toEqual(parsePatch(plain));
});

test.each([
  ["caf\xE9\n", ["*** Update File: f", "+thé"], /not in UTF-8.*"é"/],
  ["caf\xE9\n", ["*** Update File: f", "-caf\uFFFD", "+un caf\uFFFD"], /not in UTF-8/],
  ["caf\xE9\n", ["*** Add File: f", "+thé"], /not in UTF-8/],
  ["\xFF\xFEa\0\n\0", ["*** Update File: f", "+b"], /UTF-16/],
  ["\xFE\xFF\x65\xE5", ["*** Add File: f", "+b"], /UTF-16/],
  ["\xEF\xBB\xBFa\r\n", ["*** Add File: f", "+é"], /Replaced/, utf8("\uFEFFé\r\n")],
  ["caf\xE9\n", ["*** Delete File: f", "*** Add File: f", "+é"], /Added/, utf8("é\n")],
])("a file keeps its format, or the patch is refused (%#)", async (before, lines, message, after = before) => {
  const { workspace, work } = await makeWorkspace();
  writeFileSync(join(work, "f"), before, "latin1");
  expect((await workspace.call("apply_patch", patch(...lines))).text).toMatch(message);
  expect(readFileSync(join(work, "f"), "latin1")).toBe(after);
});
