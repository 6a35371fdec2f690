import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isTemplateError, render } from "../src/index.js";
import { anyText, errorFrom, SEEDED, wellFormed } from "./helpers.js";

const shell = (source, x) => render(source, { x }, { escape: "shell" });

/** Each prints `x` between angle brackets, then a NUL. */
const PLACES = [
  "p \\<{{ x }}\\>",
  "p '<{{ x }}>'",
  'p "<{{ x }}>"',
  `p "<$NOTHING{{ x }}\${NOTHING:-}>" # it's a comment`,
  `: "it's" 'a "' \\' \`echo a\` $((1 + (2))); p "<"{{ x }}'>'`,
  `p "$(printf %s "<{{ x }}>")"`,
  `p "$( (printf %s '<'{{ x }}) ; printf '>')"`,
  'v={{ x }}; [ "$v" = {{ x }} ] && p "<$v>" 2>&1',
  'case {{ x }} in {{ x }}) p \\\n "<{{ x }}>";; esac',
  '{% macro m(v) %}<{{ v }}>{% endmacro %}p "{{ m(x) }}"',
];

/** Tries every way out of quotes; if one works, a file appears in the test's own folder. */
const BREAKOUT = `a[$(>m)] $(>m) \`>m\` '$(>m)' "$(>m)" ';>m;' ";>m;"\n>m\nE\n>m\n)};>m #\\`;

const FRAGMENTS = [
  ...["{{ x }}", "{{ x }}", "{{ x }}", " {{ x }} ", "'{{ x }}'", '"{{ x }}"', " ", " ", "\n", ";", ": ", "a", "=", "|"],
  ...["'", '"', "`", "\\", "$", "#", "(", ")", "{", "}", "[", "]", "$(: ", "${a:-", "$((", "))", "$'", "$[", "a=("],
  ...["[[ ", " ]]", " -eq 1", "<<E\n", "\nE\n", "<<<", ">&", "case a in a) : ", ";; esac", "\\\n"],
];

for (const name of ["sh", "bash"]) {
  const program = findProgram(name, `apt-get install ${name === "sh" ? "dash" : name}`);

  describe.skipIf(!program)(name, () => {
    const run = (script, files = {}) => {
      const cwd = tempDirectory({ ...files, script });
      const { stdout } = spawnSync(program, ["script"], { cwd, env: { LC_ALL: "C" }, encoding: "utf8" });
      return { stdout, created: readdirSync(cwd).filter((file) => file !== "script" && !(file in files)) };
    };

    it.each(PLACES)("keeps any string literal in %j", (place) => {
      const samples = fc.sample(anyText, { ...SEEDED, numRuns: 60 }).map((x) => x.replaceAll("\0", ""));
      const values = ['a "b" $(touch marker)', "", "*", "~", BREAKOUT, ...samples];
      const script = ["p() { printf '%s\\0' \"$@\"; }", ...values.map((x) => shell(place, x))].join("\n");
      expect(run(script)).toEqual({ stdout: values.map((x) => `<${wellFormed(x)}>\0`).join(""), created: [] });
    });

    it("would notice a value that ran", () => {
      expect(run(shell(": {{ x | safe }}", BREAKOUT)).created).toContain("m");
    });

    it("runs no value, in any command that is accepted", () => {
      const commands = fc.sample(fc.array(fc.constantFrom(...FRAGMENTS), { minLength: 3, maxLength: 9 }), {
        ...SEEDED,
        numRuns: 1500,
      });
      const accepted = commands.flatMap((fragments) => {
        try {
          // A bare brace would join the next fragment into a template tag.
          const source = fragments.map((fragment) => (fragment === "{" ? "{{ '{' | safe }}" : fragment)).join("");
          return source.includes("{{ x }}") ? [shell(`: ${source}`, BREAKOUT)] : [];
        } catch (error) {
          if (isTemplateError(error)) return [];
          throw error;
        }
      });
      expect(accepted.length).toBeGreaterThan(300);
      const files = Object.fromEntries(accepted.map((command, index) => [`c${index}`, command]));
      const { stdout } = run(
        'for f in c*; do (. "./$f") >/dev/null 2>&1 </dev/null; [ -e m ] && { echo "$f"; break; }; done; echo end',
        files,
      );
      expect(files[stdout.split("\n")[0]]).toBeUndefined();
      expect(stdout).toBe("end\n");
    });
  });
}

it.each([
  ["cat <<E\n{{ x }}\nE", "here-document"],
  ["echo `echo {{ x }}`", "backticks"],
  ['echo "`echo {{ x }}`"', "backticks"],
  ["echo $(( {{ x }} + 1 ))", "arithmetic"],
  ["echo $(( $(echo {{ x }}) ))", "arithmetic"],
  ["(( {{ x }} ))", "arithmetic"],
  ["echo $[{{ x }}]", "arithmetic"],
  ['[[ "{{ x }}" -gt 1 ]]', "compares numbers"],
  ['a["{{ x }}"]=1', "array index"],
  ["a=([ {{ x }} ]=1)", "array index"],
  ["echo ${A:-{{ x }}}", "${…}"],
  ["echo $'{{ x }}'", "$'…'"],
  ["echo ${{ x }}", '"$"'],
  ["echo \\{{ x }}", "backslash"],
  ["echo # {{ x }}", "comment"],
  ['echo >& "{{ x }}"', '">&"'],
  ['echo "$(case a in a) echo {{ x }};; esac)"', '"case"'],
])("refuses a value in %j", (source, where) => {
  expect(errorFrom(() => shell(source, "1"))).toMatchObject({
    code: "escape",
    message: expect.stringContaining(where),
  });
});

it("refuses a NUL, and accepts what the author vouches for", () => {
  expect(errorFrom(() => shell("echo {{ x }}", "a\0")).message).toContain("NUL");
  expect(shell("[[ {{ x }} == a ]] && echo $(( {{ x | int | safe }} ))", "1")).toBe("[[ '1' == a ]] && echo $(( 1 ))");
});
