import { describe, expect, it } from "vitest";
import { compile, compileCondition, render } from "../src/index.js";
import { errorFrom } from "./helpers.js";

describe("onMissing", () => {
  const step = { a: 1 };
  const variables = { step, list: [step] };

  it.each([
    ["nope", [undefined, "nope", false]],
    ["nope is undefined", [undefined, "nope", true]],
    ["step.risk == 'high'", [step, "risk", false]],
    ["step['risk'] | default(1)", [step, "risk", true]],
    ["step.risk is not defined", [step, "risk", true]],
    ["step.risk is defined and step.risk > 1", [step, "risk", true]],
    ["step.risk | upper | default(1)", [step, "risk", false]],
    ["step.a | default(step.risk)", [step, "risk", false]],
    ["list[3]", [variables.list, 3, false]],
    ["step | attr('risk')", [step, "risk", false]],
    ["step | attr('risk') | d(1)", [step, "risk", true]],
    ["list | map(attribute='risk')", [step, "risk", false]],
    ["list | map(attribute='risk', default=0)", [step, "risk", true]],
    ["list | map('attr', 'risk')", [step, "risk", false]],
    ["list | selectattr('risk', 'eq', 1)", [step, "risk", false]],
    ["list | rejectattr('risk', 'defined')", [step, "risk", true]],
    ["list | sort(attribute='risk')", [step, "risk", false]],
    ["list | join(attribute='risk')", [step, "risk", false]],
    ["'{0.risk}'.format(step)", [step, "risk", false]],
  ])("hears of %s", (expression, [container, key, guarded]) => {
    const heard = [];
    compileCondition(expression).test(variables, { onMissing: (missing) => heard.push(missing) });
    expect(heard).toEqual([{ container, key, guarded }]);
    expect(heard[0].container).toBe(container);
  });

  it("hears nothing of get, in, loop fields or absent macro arguments", () => {
    const heard = [];
    const source =
      "{% macro m(a) %}{{ a }}{% endmacro %}{{ m() }}{% for s in list %}{{ loop.previtem }}{{ s.get('x') }} {{ 'x' in s }}{% endfor %}";
    expect(render(source, variables, { onMissing: (missing) => heard.push(missing) })).toBe("None False");
    expect(heard).toEqual([]);
  });

  it.each([new RangeError("mine"), Symbol("mine")])("lets %s through unchanged", (thrown) => {
    const onMissing = () => {
      throw thrown;
    };
    let caught: unknown;
    try {
      render("{{ nope }}", {}, { onMissing });
    } catch (error) {
      caught = error;
    }
    expect(caught).toBe(thrown);
  });

  it("may render another template", () => {
    const onMissing = () => render("{{ a }}", { a: "inner" });
    expect(render("{{ nope }}{{ a }}", { a: "<" }, { escape: "html", onMissing })).toBe("&lt;");
  });
});

describe("references", () => {
  it.each([
    ["{{ steps['a'].b[i].c }}", "steps.a.b i"],
    ["{{ hosts.0.name }} {{ hosts[1:n] }}", "hosts.0.name hosts n"],
    ["{{ steps.items() }} {{ steps.a.summary.split(sep)[0] }}", "steps steps.a.summary sep"],
    ["{{ range(n) }} {{ dict(a=b) }} {{ namespace }}", "n b namespace"],
    [
      "{{ loop.n }}{% for a, b in pairs if a %}{{ b }}{{ loop.index }}{% else %}{{ a }}{% endfor %}{{ b }}",
      "loop.n pairs a b",
    ],
    ["{% set x = x.y %}{{ x.z }}{% set t | trim(c) %}{{ u }}{% endset %}{{ t }}", "x.y c u"],
    ["{% macro m(a, b=c) %}{{ a }}{{ later }}{{ d }}{{ m() }}{% endmacro %}{% set later = 1 %}", "c d"],
    ["{% with a = b %}{{ a }}{% endwith %}{% call(p) m(q) %}{{ p }}{% endcall %}", "b m q"],
    ["{{ a.b | default(c) }} {{ d is defined }} {{ e[f] | default(1) }}", "a.b? c d? e f"],
    ["{% if a.b is defined and c %}{{ a.b.c }}{{ a.d }}{% else %}{{ a.b }}{% endif %}", "a.b? c a.b.c? a.d a.b"],
    ["{% if a is not defined %}{{ a }}{% elif b %}{{ a }}{% endif %}", "a? a b a?"],
    ["{% if a is defined or b %}{{ a }}{% endif %}", "a? b a"],
    ["{{ a if a is defined else a }} {{ b is undefined or b > 1 }}", "a? a? a b? b?"],
    ["{% if steps[k] is defined %}{{ steps.x }}{% endif %}", "steps k steps.x"],
    ["{# {{ a }} #}{% raw %}{{ b }}{% endraw %}", ""],
  ])("%s", (source, expected) => {
    const found = compile(source).references.map(({ path, guarded }) => path.join(".") + (guarded ? "?" : ""));
    expect(found.join(" ")).toBe(expected);
  });

  it("are located from 1", () => {
    expect(compile("a\n {{ x.y }}").references).toEqual([{ path: ["x", "y"], guarded: false, line: 2, column: 5 }]);
    expect(compileCondition("1 < x").references).toEqual([{ path: ["x"], guarded: false, line: 1, column: 5 }]);
  });
});

describe("conditions", () => {
  it.each([
    ["n > 0.5 and word == 'False'", true],
    ["word", true],
    [" {{ n > 2 }}\n", false],
    ["{{- empty -}}", false],
    ["n > 0\nand empty\n", false],
    ["nope", false],
    ["{'a': {'b': 1}} == {}", false],
    ["'}}' in '{{ }}'", true],
  ])("%j is %s", (source, expected) => {
    expect(compileCondition(source).test({ n: 1, word: "False", empty: [] })).toBe(expected);
  });

  it.each(["", "a ==", "a = 1", "a b", "{{ a }} == 'x'", "{{ a }} and {{ b }}", "a }} {{ b", "{% if a %}1{% endif %}"])(
    "%j is a syntax error",
    (source) => expect(errorFrom(() => compileCondition(source)).code).toBe("syntax"),
  );
});
