import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compile, compileCondition, isTemplateError, parseLiteral, render } from "../src/index.js";
import { anyText, errorFrom, SEEDED } from "./helpers.js";

const OPERATIONS = "limits.template_operations";
const BYTES = "limits.template_bytes";
const often = (body) => `{% set r = range(9999) %}{% for i in r %}{% for j in r %}${body}{% endfor %}{% endfor %}`;
const doubling = (start, next) =>
  `{% set n = namespace(a=${start}) %}{% for i in range(99) %}{% set n.a = ${next} %}{% endfor %}{{ n.a }}`;
const withLongText = (expression) => `{% set a = 'a' * 2000000 %}${often(`{% set x = ${expression} %}`)}`;

describe("a runaway template stops at a named limit", () => {
  it.each([
    ["empty loops", often(""), OPERATIONS],
    ["printing loops", often("x".repeat(100)), BYTES],
    ["range", "{{ range(10 ** 12) }}", OPERATIONS],
    ["a repeated string", "{{ 'a' * 10 ** 10 }}", BYTES],
    ["a repeated list", "{{ [1] * 10 ** 10 }}", OPERATIONS],
    ["a power", "{{ 9 ** (9 ** 9) }}", "1000 digits"],
    ["squaring", doubling("3", "n.a * n.a"), "1000 digits"],
    ["a doubling string", doubling("'a'", "n.a ~ n.a"), BYTES],
    ["doubling empty text", doubling("'' | safe", "n.a ~ n.a"), OPERATIONS],
    ["a doubling list", doubling("[1]", "[n.a, n.a]"), "limits.template_"],
    ["center", "{{ 'a' | center(10 ** 10) }}", BYTES],
    ["a % width", "{{ '%9999999999d' % 1 }}", BYTES],
    ["a format width", "{{ '{:09999999999,d}'.format(1) }}", BYTES],
    ["a precision", "{{ '%.9999999999f' % 1 }}", "1000 digits"],
    ["a JSON indent", "{{ [1] | tojson(10 ** 10) }}", BYTES],
    ["replace", "{{ ('a' * 99999).replace('a', 'b' * 99999) }}", BYTES],
    ["join", "{{ (['a' * 99999] * 99999) | join }}", BYTES],
    ["batch", "{{ [1] | batch(10 ** 10, 0) }}", OPERATIONS],
    ["a slow search", "{{ ('a' * 300 ~ 'b' ~ 'a' * 999999) in 'a' * 3999999 }}", OPERATIONS],
    ["comparing joined text", withLongText("(a ~ i) < 'b'"), OPERATIONS],
    ["a long named argument", withLongText("'a' | replace(old=a ~ i, new='')"), OPERATIONS],
    ["endless recursion", "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "100 levels"],
    ["recursion in a default", "{% macro f(a=f()) %}{% endmacro %}{{ f() }}", "limit"],
    ["a recursive loop", "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}", "100 levels"],
    ["branching recursion", "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(60) }}", OPERATIONS],
    ["a list inside itself", "{% set l = [] %}{{ l.append(l) }}{{ l }}", "200 levels"],
    ["brackets", `{{ ${"(".repeat(50_000)} }}`, "100 levels"],
    ["blocks", "{% if a %}".repeat(5000), "100 levels"],
    ["a long chain", `{{ ${"1+".repeat(100_000)}1 }}`, "nesting limit"],
    ["a huge source", "{{ a }}".repeat(200_000), "1 MB"],
    ["huge plain text", "x".repeat(5_000_000), BYTES],
  ])("%s", (_, source, limit) => {
    expect(errorFrom(() => render(source, {}))).toMatchObject({
      code: "limit",
      message: expect.stringContaining(limit),
    });
  });

  it("stops at data that contains itself", () => {
    const x = { list: [] };
    x.list.push(x);
    for (const source of ["{{ x }}", "{{ x | tojson }}"])
      expect(errorFrom(() => compile(source).evaluate({ x })).code).toBe("limit");
  });
});

describe("the limits", () => {
  it("count bytes after escaping", () => {
    const limits = { maxOutputBytes: 6 };
    expect(render("{{ x }}", { x: "ééé" }, { limits })).toBe("ééé");
    expect(errorFrom(() => render("{{ x }}", { x: "éééé" }, { limits })).message).toContain("limit of 6 bytes");
    expect(errorFrom(() => render("{{ x }}", { x: "<<" }, { limits, escape: "html" })).code).toBe("limit");
    expect(errorFrom(() => compile("{{ [x, x] }}").evaluate({ x: "abcd" }, { limits })).code).toBe("limit");
  });

  it("can be lowered and raised, and start afresh at each rendering", () => {
    const template = compile("{{ range(n) | length }}");
    expect(errorFrom(() => template.render({ n: 200 }, { limits: { maxOperations: 100 } })).message).toContain(
      "limit of 100 operations",
    );
    expect(template.render({ n: 50 }, { limits: { maxOperations: 100 } })).toBe("50");
    expect(template.render({ n: 2_100_000 }, { limits: { maxOperations: 3_000_000 } })).toBe("2100000");
  });

  it("leave room for large honest work", () => {
    const alerts = Array.from({ length: 10_000 }, (_, id) => ({ id, labels: { host: `db-${(id * 7919) % 10_000}` } }));
    const report = `{% filter indent %}[{% for a in alerts | sort(attribute='labels.host') %}
      {"host": "{{ a.labels.host | upper }}", "alert": {{ a | tojson }}}{{ "," if not loop.last }}{% endfor %}]{% endfilter %}`;
    expect(JSON.parse(render(report, { alerts }, { escape: "json" }))).toHaveLength(10_000);
    expect(render("{{ log | trim | truncate(9, true) }}", { log: "x".repeat(10_000_000) })).toBe("xxxxxx...");
  });
});

describe("any text gives a result or a TemplateError", () => {
  const variables = { s: "a b\n😀", n: 3, l: [1, "a", null, [2]], d: { a: 1, b: { c: 2 } } };
  const modes = fc.constantFrom(
    "none",
    "json",
    "ndjson",
    "url",
    "form",
    "header",
    "html",
    "slack",
    "markdown",
    "shell",
  );
  const words = (text) => fc.constantFrom(...text.split(" "));

  /** Whether `work` gave a result. Any error but a TemplateError is thrown on. */
  function succeeds(work) {
    try {
      work();
      return true;
    } catch (error) {
      if (!isTemplateError(error) || /Node itself/.test(error.message)) throw error;
      return false;
    }
  }

  it("from random tokens", () => {
    const token = words(
      "{{ }} {% %} {# #} {{ }} {%- -%} if elif else endif for in endfor set endset macro endmacro call endcall filter endfilter with endwith raw endraw do is not and or s n l d 1 2.5 'a' ' ( ) [ ] { } , : . | ~ + - * ** = == upper defined ${A}",
    );
    fc.assert(
      fc.property(
        words("{{ {% a"),
        fc.array(fc.oneof({ weight: 20, arbitrary: token }, anyText)),
        words("}} %} a"),
        (start, tokens, end) => {
          const inner = tokens.join(" ");
          succeeds(() => render(`${start} ${inner} ${end}`, variables));
          succeeds(() => compileCondition(inner).test(variables));
          succeeds(() => parseLiteral(inner));
        },
      ),
      { ...SEEDED, numRuns: 5000 },
    );
  });

  it("from well-formed expressions on the wrong kinds of value", () => {
    const filters = words(
      "abs attr batch capitalize center default dictsort e filesizeformat first float format groupby indent int items join last length list map max min reject replace reverse round safe select selectattr slice sort string striptags sum title tojson trim truncate unique urlencode wordcount wordwrap",
    );
    const methods = words(
      "format split rsplit partition join find center zfill strip replace startswith get items pop append insert update index",
    );
    const atom = words(
      "s n l d nope none true 0 1 -1 2.5 1e999 (1e999-1e999) 10**30 10**400 '' 'a' '%s%d' '%c' '%.3e' '{:,.2f}' '{:g}' '\\ud800' 'upper' [] (1,2) {1:2} (s|safe) namespace()",
    );
    const { expression } = fc.letrec((tie) => {
      const args = fc.array(atom, { maxLength: 3 }).map((list) => list.join(", "));
      const inner = tie("expression");
      return {
        expression: fc.oneof(
          { maxDepth: 2 },
          atom,
          fc.tuple(inner, filters, args).map(([a, name, list]) => `((${a}) | ${name}(${list}))`),
          fc.tuple(inner, methods, args).map(([a, name, list]) => `(${a}).${name}(${list})`),
          fc.tuple(inner, words("+ - * / // % ** ~ < == in"), atom).map((parts) => `(${parts.join(" ")})`),
          fc
            .tuple(inner, fc.array(atom, { minLength: 1, maxLength: 3 }))
            .map(([a, bounds]) => `(${a})[${bounds.join(":")}]`),
        ),
      };
    });
    let results = 0;
    fc.assert(
      fc.property(expression, modes, (source, mode) => {
        const options = { escape: mode, trusted: new Set(["d", "n"]), limits: { maxOperations: 10_000 } };
        if (succeeds(() => render(`"/{{ ${source} }}"`, variables, options))) results++;
        succeeds(() => JSON.stringify(compile(`{{ ${source} }}`).evaluate(variables, options)));
      }),
      { ...SEEDED, numRuns: 10_000 },
    );
    expect(results).toBeGreaterThan(2000);
  });
});
