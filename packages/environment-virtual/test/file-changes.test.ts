import fc from "fast-check";
import { expect, test } from "vitest";
import { applyChange, findChanges, intoParts } from "../src/file-changes.js";
import { MemoryFiles } from "../src/memory-files.js";

const path = fc
  .array(fc.constantFrom("a", "b", "é"), { minLength: 1, maxLength: 2 })
  .map((names) => `/${names.join("/")}`);
const content = fc.oneof(
  fc.uint8Array({ maxLength: 200 }),
  fc.string({ unit: fc.constantFrom("\n", "\0", "\uFEFF", "😀", "x"), maxLength: 80 }).map((text) => Buffer.from(text)),
);
const operation = fc.oneof(
  fc.tuple(fc.constant("write"), path, content, fc.boolean()),
  fc.tuple(fc.constant("makeDirectory"), path, fc.boolean()),
  fc.tuple(fc.constantFrom("makeLink", "rename"), path, path),
  fc.tuple(fc.constant("remove"), path),
  fc.tuple(fc.constant("change"), path, fc.record({ mode: fc.nat(0o777), modified: fc.nat() })),
);

const describeAll = (files) =>
  Object.fromEntries(
    [...files.snapshot()]
      .filter(([name]) => name !== "/" && !name.startsWith("/dev"))
      .map(([name, { type, mode, modified, bytes, size }]) => [
        name,
        type === "symlink" ? String(bytes) : [type, mode, modified, bytes.toString("hex", 0, size)],
      ]),
  );

test("the changes of any operations rebuild the same files, from parts within their limit", () => {
  const rounds = fc.array(fc.array(operation, { maxLength: 8 }), { maxLength: 8 });
  fc.assert(
    fc.property(rounds, (all) => {
      const [files, copy] = [new MemoryFiles(), new MemoryFiles()];
      for (const operations of all) {
        const before = files.snapshot();
        for (const [method, ...args] of operations)
          try {
            files[method](...args);
          } catch (error) {
            expect(error.code).toMatch(/^E/);
          }
        for (const part of intoParts(findChanges(before, files.snapshot(), 25), 200)) {
          expect(Buffer.byteLength(JSON.stringify(part))).toBeLessThanOrEqual(200);
          for (const change of JSON.parse(JSON.stringify(part))) applyChange(copy, change);
        }
        expect(describeAll(copy)).toEqual(describeAll(files));
      }
    }),
    { seed: 16, numRuns: 400 },
  );
});

test("a file that grows is not stored again", () => {
  const files = new MemoryFiles();
  files.write("/log", Buffer.from("old\n".repeat(1000)), false);
  const before = files.snapshot();
  expect(findChanges(before, files.snapshot(), 100)).toEqual([]);
  files.write("/log", Buffer.from("new\n"), true);
  expect(findChanges(before, files.snapshot(), 100).filter(([kind]) => kind !== "set")).toEqual([
    ["append", "/log", "new\n", "utf8"],
  ]);
});

test("text in a binary file is stored where masking can find it", () => {
  const files = new MemoryFiles();
  const before = files.snapshot();
  files.write("/dump", Buffer.from("\xffhunter2", "latin1"), false);
  expect(JSON.stringify(findChanges(before, files.snapshot(), 100))).toContain("hunter2");
});
