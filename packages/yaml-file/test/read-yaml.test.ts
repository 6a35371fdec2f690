import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { DEFAULT_YAML_LIMITS, formatProblem, listYamlFiles, readYamlFile } from "../src/index.js";

const read = (content, limits = {}) =>
  readYamlFile(join(tempDirectory({ "a.yaml": content }), "a.yaml"), { ...DEFAULT_YAML_LIMITS, ...limits });

const ENCODINGS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16BE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
};

describe.each(Object.entries(ENCODINGS))("%s", (_, encode) => {
  test.each(["\n", "\r\n", "\r"])("with line end %j", async (lineEnd) => {
    const source = await read(encode(["name: café 🚀", "text: |", "  one", "  two", "last: 1"].join(lineEnd)));
    expect(source.problems).toEqual([]);
    expect(source.value).toEqual({ name: "café 🚀", text: "one\ntwo\n", last: 1 });
    expect(source.locate({ severity: "error", path: ["last"], message: "" })).toMatchObject({ line: 5, column: 1 });
  });

  test("has the same size limit", async () => {
    const text = `a: ${"x".repeat(97)}`;
    expect((await read(encode(text), { file_bytes: 100 })).problems).toEqual([]);
    expect((await read(encode(`${text}x`), { file_bytes: 100 })).problems[0].message).toContain("limits.file_bytes");
  });
});

test("a Latin-1 file is refused, with the line of its first odd byte", async () => {
  const source = await read(Buffer.from("a: 1\r\nb: café\r\n", "latin1"));
  expect(source.value).toBeUndefined();
  expect(source.problems[0].message).toBe("Line 2 has a character that is not UTF-8. Save the file as UTF-8.");
});

test.each([
  ["UTF-16LE without a mark", Buffer.from("a: 1", "utf16le")],
  ["UTF-16BE without a mark", Buffer.from("a: café", "utf16le").swap16()],
  ["UTF-32", Buffer.from([0xff, 0xfe, 0, 0, 0x61, 0, 0, 0])],
])("%s is refused by name", async (_, bytes) => {
  const source = await read(bytes);
  expect(source.value).toBeUndefined();
  expect(source.problems[0].message).toMatch(/^Line 1 has a NUL .*UTF-16 without a byte order mark, UTF-32/);
});

test("a UTF-16 file that was cut short is refused", async () => {
  const source = await read(Buffer.from("\uFEFFa: 1", "utf16le").subarray(0, -1));
  expect(source.problems[0].message).toContain("not UTF-16LE");
});

test("a missing file and a folder are explained", async () => {
  const directory = tempDirectory();
  expect((await readYamlFile(join(directory, "none.yaml"))).problems[0].message).toContain("no such file");
  expect((await readYamlFile(directory)).problems[0].message).toContain("is a folder");
});

test("listYamlFiles gives both endings in order, without hidden or other files", async () => {
  const directory = tempDirectory({
    "b.yml": "",
    "a.yaml": "",
    "c.YAML": "",
    ".#a.yaml": "",
    "a.yaml~": "",
    "x/d.yaml": "",
  });
  expect(await listYamlFiles(directory)).toEqual(["a.yaml", "b.yml", "c.YAML"].map((name) => join(directory, name)));
  expect(await listYamlFiles(join(directory, "none"))).toEqual([]);
});

test("formatProblem shortens only a path under the working directory", () => {
  const problem = { severity: "warning", line: 3, column: 5, path: [], message: "Odd." };
  const outside = join(process.cwd(), "..", "a.yaml");
  expect(formatProblem({ ...problem, file: join(process.cwd(), "a.yaml") })).toBe("a.yaml:3:5: warning: Odd.");
  expect(formatProblem({ ...problem, file: outside })).toBe(`${outside}:3:5: warning: Odd.`);
});
