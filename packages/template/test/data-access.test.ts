import { describe, expect, it, vi } from "vitest";
import { compile, render } from "../src/index.js";
import { errorFrom } from "./helpers.js";

describe("a template reads plain data and nothing else", () => {
  const keys = ["constructor", "__proto__", "prototype", "toString", "length", "items", "entries", "text", "value"];
  const values = ["text", "list", "object", "7", "2.0", "[1]", "{'a': 1}", "('a' | safe)", "namespace()", "joiner()"];

  it.each(values)("finds no JavaScript property on %s", (value) => {
    for (const key of keys) {
      const template = `{{ (${value}).${key} is defined }} {{ (${value})[key] is defined }} {{ [${value}] | selectattr(key) | list }}`;
      expect(render(template, { key, text: "a", list: [1], object: { a: 1 } })).toBe("False False []");
    }
  });

  it("finds no inherited variable", () => {
    expect(render("[{{ constructor }}{{ __proto__ }}{{ process }}{{ globalThis }}]", {})).toBe("[]");
    expect(errorFrom(() => render("{{ range.constructor('return 1')() }}", {})).code).toBe("undefined");
  });

  it("treats a key called __proto__ as data", () => {
    const x = JSON.parse('{"__proto__": {"admin": true}}');
    expect(render("{{ x.__proto__.admin }} [{{ x.admin }}] {{ x | tojson }}", { x })).toBe(
      'True [] {"__proto__": {"admin": true}}',
    );
    for (const source of ["{{ x }}", "{{ dict(x) }}", "{{ {'__proto__': {'admin': true} } }}"]) {
      const copy = compile(source).evaluate({ x });
      expect(Object.keys(copy)).toEqual(["__proto__"]);
      expect(copy.admin).toBeUndefined();
    }
  });

  it("never calls a function, a getter or a class instance", () => {
    const spy = vi.fn(() => "called");
    class Thing {
      toString = spy;
      toJSON = spy;
      [Symbol.iterator] = spy;
    }
    const withGetter = (target, key) => Object.defineProperty(target, key, { get: spy, enumerable: true });
    const x = withGetter({ f: spy, thing: new Thing(), toJSON: spy, list: withGetter([spy, 0], 1) }, "got");
    const variables = withGetter({ x, f: spy }, "top");
    const source = "{{ top }}{{ f }}{{ x.got }}{{ x.thing }}{{ x.list[1] }}{{ x }} {{ x | tojson }}";
    expect(render(source, variables)).toBe(`{'list': [None, None]} {"list": [null, null]}`);
    expect(compile("{{ x }}").evaluate(variables)).toEqual({ list: [null, null] });
    for (const call of ["f()", "x.f()", "x.list[0]()"]) errorFrom(() => render(`{{ ${call} }}`, variables));
    expect(spy).not.toHaveBeenCalled();
  });

  it("reads a property that is not enumerable, without listing it", () => {
    const steps = Object.defineProperty({ "a-b": 1 }, "a_b", { value: 1 });
    expect(render("{{ steps.a_b }} {{ steps }} {{ steps | length }}", { steps })).toBe("1 {'a-b': 1} 1");
  });

  it("does not touch variables or fields that it does not read", () => {
    const touched = vi.fn();
    const watched = new Proxy({}, { ownKeys: touched, getOwnPropertyDescriptor: touched, getPrototypeOf: touched });
    expect(render("{{ a.b }}", { a: { b: 1, watched }, watched })).toBe("1");
    expect(touched).not.toHaveBeenCalled();
  });

  it.each(["l.append(0)", "l.sort()", "l.pop()", "l.clear()", "d.update(b=1)", "d.pop('a')", "[d][0].a.reverse()"])(
    "refuses to change the caller's data with %s",
    (call) => {
      const variables = { l: [2, 1], d: { a: [1, 2] } };
      expect(errorFrom(() => render(`{{ ${call} }}`, variables)).message).toContain("Make a copy first");
      expect(variables).toEqual({ l: [2, 1], d: { a: [1, 2] } });
    },
  );

  it("keeps nothing from one rendering to the next", () => {
    const template = compile("{% set l = [] %}{% set _ = l.append(x) %}{{ l }}");
    expect([template.render({ x: 1 }), template.render({ x: 2 })]).toEqual(["[1]", "[2]"]);
  });

  it("renders data once", () => {
    expect(render("{{ x }}", { x: "{{ 7 * 7 }} ${A}" }, { env: () => "no" })).toBe("{{ 7 * 7 }} ${A}");
  });
});

describe("evaluate", () => {
  const variables = { alert: { id: 7, tags: ["a"] }, n: 2 };

  it.each([
    ["{{ alert }}", { id: 7, tags: ["a"] }],
    ["  {{ alert.tags }}\n\n", ["a"]],
    ["{{ n / 1 }}", 2],
    ["{{ none }}", null],
    ["{{ nope }}", undefined],
    [
      "{{ [nope, (1, 2.0), {3: 'a' | safe}, range(1), 2 ** 60] }}",
      [null, [1, 2], { 3: "a" }, [0], "1152921504606846976"],
    ],
    ["{{ alert.items() }}", Object.entries(variables.alert)],
    ["{{ alert.tags | tojson }}", '["a"]'],
    ["{{ n }}{{ n }}", "22"],
    ["n={{ n }}", "n=2"],
    ["{% if n %}{{ n }}{% endif %}", "2"],
    ["plain", "plain"],
  ])("%j", (source, expected) => expect(compile(source).evaluate(variables)).toStrictEqual(expected));

  it("returns a copy", () => {
    compile("{{ alert }}").evaluate(variables).tags.push("b");
    expect(variables.alert.tags).toEqual(["a"]);
  });

  it("refuses what is not data", () => {
    expect(errorFrom(() => compile("{{ namespace() }}").evaluate({})).message).toBe("A namespace is not data.");
  });
});
