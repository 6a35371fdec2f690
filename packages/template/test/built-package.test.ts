import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { tempDirectory } from "@stepgate/test-support";
import { build } from "esbuild";
import { expect, it } from "vitest";

const built = new URL("../dist/index.js", import.meta.url);
const node = (...args) =>
  execFileSync(process.execPath, ["--disallow-code-generation-from-strings", ...args], { encoding: "utf8" });

it("renders the Jinja2 cases with code generation turned off", () => {
  const fixture = fileURLToPath(new URL("fixtures/jinja.json", import.meta.url));
  const script = `
    import { readFileSync } from "node:fs";
    import { isTemplateError, render } from ${JSON.stringify(built.href)};
    const results = JSON.parse(readFileSync(process.argv[1], "utf8")).map(({ template, context }) => {
      try { return render(template, context); } catch (error) { return isTemplateError(error); }
    });
    console.log(JSON.stringify(results));`;
  const expected = JSON.parse(readFileSync(fixture, "utf8")).map((each) => each.error ?? each.expected);
  expect(JSON.parse(node("--input-type=module", "-e", script, fixture))).toEqual(expected);
});

it.each([
  ["esm", "bundle.mjs"],
  ["cjs", "bundle.cjs"],
])("runs from a minified %s bundle", async (format, name) => {
  const outfile = join(tempDirectory(), name);
  const source = "{% if a and not b %}{{ a | upper }}{% else %}no{% endif %}";
  const contents = `import { render } from ${JSON.stringify(fileURLToPath(built))}; console.log(render("${source}", { a: "yes" }));`;
  await build({ stdin: { contents, resolveDir: "/" }, bundle: true, minify: true, platform: "node", format, outfile });
  expect(node(outfile)).toBe("YES\n");
});

it("holds nunjucks's parser and licence, and not its compiler", () => {
  const code = readFileSync(built, "utf8");
  const files = new Set(code.match(/(?<=nunjucks\/src\/)\w+/g));
  expect([...files].sort()).toEqual(["lexer", "lib", "nodes", "object", "parser"]);
  expect(code).toContain("James Long");
});

it("exports only its public interface", async () => {
  expect(
    Object.keys(await import(built.href))
      .sort()
      .join(" "),
  ).toBe(
    "STARTED TemplateError closestName compile compileCondition compileRegex expandEnv isTemplateError parseLiteral render",
  );
});
