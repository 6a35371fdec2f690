import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { render } from "../src/index.js";
import { anyText, errorFrom, SEEDED, wellFormed } from "./helpers.js";

/** Ways for a value to reach the output. Each prints `x`, escaped once. */
const ROUTES = [
  "{{ x }}",
  "{{ '' ~ x }}",
  "{{ ('' | safe) ~ x }}",
  "{{ [x] | join }}",
  "{% for item in [x] %}{{ item }}{% endfor %}",
  "{% set block %}{{ x }}{% endset %}{{ block }}",
  "{% macro m(v) %}{{ v }}{% endmacro %}{{ m(m(x)) }}",
  "{% macro m(v) %}{{ v }}{% endmacro %}{{ m(x) | safe }}",
  "{% macro m() %}{{ caller() }}{% endmacro %}{% call m() %}{{ x }}{% endcall %}",
  "{% filter string %}{{ x }}{% endfilter %}",
  "{{ 'X' | safe | replace('X', x) }}",
  "{{ '%s' | safe | format(x) }}",
  "{{ ('{}' | safe).format(x) }}",
];
const forAnyValue = (check, text = anyText) => fc.assert(fc.property(text, fc.constantFrom(...ROUTES), check), SEEDED);
const as =
  (mode, more = {}) =>
  (source, variables = {}) =>
    render(source, variables, { escape: mode, ...more });

describe("json", () => {
  const json = as("json", { env: (name) => ({ TOKEN: 'a"b\\', PORT: "80" })[name] });

  it("keeps any string inside quotes", () => {
    forAnyValue((x, route) => {
      expect(JSON.parse(json(`{"a\\"": "<${route}>", "b": 1}`, { x }))).toEqual({ 'a"': `<${x}>`, b: 1 });
    });
  });

  it("writes any value outside quotes as one value", () => {
    fc.assert(
      fc.property(fc.oneof(anyText, fc.jsonValue()), (x) => {
        const isNumber = typeof x === "string" && /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(x);
        const body = json("{% macro m(v) %}[{{ v }}]{% endmacro %}[{{ x }}, {{ m(x) }}, {{ x | tojson }}]", { x });
        const value = isNumber ? Number(x) : x;
        expect(JSON.parse(body, (_, item) => (item === 0 ? 0 : item))).toEqual(
          JSON.parse(JSON.stringify([value, [value], x])),
        );
      }),
      SEEDED,
    );
  });

  const variables = { s: 'say "hi"\n\\', list: ["a", 1], empty: [], n: "12", zip: "007", word: "true" };
  it.each([
    ['{"text": "{{ s }}"}', { text: variables.s }],
    ["[{{ n }}, {{ zip }}, {{ word }}, {{ n | tojson }}, {{ none }}, {{ 4 / 2 }}]", [12, "007", "true", "12", null, 2]],
    ['["{{ list }}", "{{ list | tojson }}", "{{ nope }}"]', ["['a', 1]", '["a", 1]', ""]],
    ["[{{ list | tojson(indent=2) | indent(4) }}]", [["a", 1]]],
    ["[[{{ list | map('tojson') | join(', ') }}], [{{ empty | map('tojson') | join(',') }}]]", [["a", 1], []]],
    ["[{% for x in list %}{{ x }}{{ ',' if not loop.last }}{% endfor %}]", ["a", 1]],
    ["[{{ (s | tojson)[:4] }}, {{ (n | tojson) ~ ',1' }}]", ['"say', '"12",1']],
    ["[{{ '{\"a\": 1}' | safe }}]", [{ a: 1 }]],
    [
      '{% macro pair(v) %}"k": "{{ v }}", "l": {{ v }}{% endmacro %}{ {{ pair(s) }} }',
      { k: variables.s, l: variables.s },
    ],
    ['{% set m %}A "b"\n{{ s }}\\t{% endset %}["{{ m }}", {{ m }}]', Array(2).fill(`A "b"\n${variables.s}\t`)],
    ['{% filter trim %} {"a": "{{ s }}"} {% endfilter %}', { a: variables.s }],
    ['{"token": "${TOKEN}", "port": ${PORT}, "x": "${X:-\\"}"}', { token: 'a"b\\', port: 80, x: '"' }],
  ])("%s", (source, expected) => expect(JSON.parse(json(source, variables))).toEqual(expected));

  it.each([
    ['{"a": 1,}', "not valid JSON"],
    ['{"a": {{ n }} {{ n }}}', "not valid JSON"],
    ["[{{ 'nan' | float }}]", "not valid JSON"],
    ['["\\{{ s }}"]', "backslash"],
    ['{"a": {{ nope }}}', "default(none)"],
  ])("refuses %s", (source, message) => {
    expect(errorFrom(() => json(source, variables))).toMatchObject({
      code: "escape",
      message: expect.stringContaining(message),
    });
  });

  it("does not quote the text in its error", () => {
    expect(errorFrom(() => json("[{{ s | safe }}]", { s: "hunter2" })).message).not.toContain("hunter2");
  });
});

describe("url", () => {
  const url = as("url", { env: () => "https://env.test/v1", trusted: new Set(["base", "hosts"]) });

  it("lets no value change the host, the path's shape or the query", () => {
    const text = anyText.filter((x) => x !== "." && x !== "..");
    forAnyValue((x, route) => {
      const parsed = new URL(url(`https://api.test/a/${route}/b?q=${route}&z=1`, { x }));
      expect(parsed.origin + parsed.hash).toBe("https://api.test");
      expect(parsed.pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", wellFormed(x), "b"]);
      expect([...parsed.searchParams].flat()).toEqual(["q", wellFormed(x), "z", "1"]);
    }, text);
  });

  const variables = {
    base: "http://a.test/x/",
    hosts: { eu: { name: "eu.test", port: 81 } },
    zone: "eu",
    x: "a/b c",
    dot: ".",
    blank: "",
  };
  it.each([
    ["${URL}/{{ x }}", "https://env.test/v1/a%2Fb%20c"],
    ["{{ base }}{{ x }}", "http://a.test/x/a%2Fb%20c"],
    ["{{ base.rstrip('/') }}/{{ x | urlencode }}", "http://a.test/x/a%2Fb%20c"],
    ["{% set b = nope | default(base) %}{{ b ~ x }}", "http://a.test/x/a%2Fb%20c"],
    ["https://{{ hosts[zone].name }}:{{ hosts[zone].port }}/", "https://eu.test:81/"],
    [
      "{% for h in hosts.values() %}https://{{ h.name }}{% endfor %}?to={{ base | urlencode }}",
      "https://eu.test?to=http%3A%2F%2Fa.test%2Fx%2F",
    ],
    ["https://{{ zone | safe }}.test/{{ x | safe }}", "https://eu.test/a/b c"],
    ["https://a.test/?{{ {'q': x, 'n': 1} | urlencode }}", "https://a.test/?q=a%2Fb+c&n=1"],
    ["https://a.test/../f{{ dot }}{{ dot }}?p=/{{ dot }}", "https://a.test/../f..?p=/."],
  ])("%s", (source, expected) => expect(url(source, variables)).toBe(expected));

  it.each([
    "{{ zone }}",
    "{{ zone }}://a.test/",
    "https://{{ zone }}.test/",
    "https://a.test{{ x }}",
    "https://a.test:{{ 80 }}/",
    "https://{{ zone }}@a.test/",
    "https://{{ blank }}/a.test",
    "https:/{{ zone }}",
    " https:\t//{{ zone | urlencode }}",
    "//{{ zone }}",
    "/{{ blank }}/{{ zone }}",
    "{% set base = zone %}https://{{ base }}/",
    "{{ base | replace('a', zone) }}",
  ])("refuses data in the host part of %j", (source) => {
    expect(errorFrom(() => url(source, variables))).toMatchObject({
      code: "escape",
      message: expect.stringMatching(/`vars`.*\| safe/),
    });
  });

  it.each([
    "{{ dot }}",
    "{{ dot * 2 }}/b",
    "{{ dot }}{{ dot }}",
    ".{{ dot }}?a",
    "..{{ blank }}",
    "%{{ '2e' }}.",
    "{{ '..' | urlencode }}",
    "{{ '..' }};v=1",
    "{{ x }}\\{{ dot }} ",
  ])("refuses the dot segment in %j", (path) =>
    expect(errorFrom(() => url(`https://a.test/a/${path}`, variables)).message).toContain('".."'),
  );
});

describe("form", () => {
  it("keeps any string", () => {
    forAnyValue((x, route) => {
      expect([...new URLSearchParams(as("form")(`a=${route}&b=1`, { x }))].flat()).toEqual([
        "a",
        wellFormed(x),
        "b",
        "1",
      ]);
    });
  });

  it("leaves the author's values, and does not encode twice", () => {
    const form = as("form", { env: () => "e=1", trusted: new Set(["extra"]) });
    expect(form("{{ extra }}&${E}&q={{ q | urlencode }}", { extra: "a=1&b=2", q: "a b" })).toBe("a=1&b=2&e=1&q=a%20b");
  });
});

describe("header", () => {
  it("keeps any string, or refuses its control characters", () => {
    forAnyValue((x, route) => {
      const header = () => as("header")(`Bearer ${route}`, { x });
      if (/\p{Cc}/u.test(x)) expect(errorFrom(header).code).toBe("escape");
      else expect(header()).toBe(`Bearer ${x}`);
    });
  });

  it("checks ${ENV} too, without showing it", () => {
    const { message } = errorFrom(() => as("header", { env: () => "hunter2\n" })("Bearer ${TOKEN}"));
    expect(message).toContain("a line break");
    expect(message).not.toContain("hunter2");
  });
});

describe("markup", () => {
  const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'" };

  it.each([
    ["html", /[<>"']|&(?!(amp|lt|gt|quot|#39);)/],
    ["slack", /[<>]|&(?!(amp|lt|gt);)/],
  ])("%s shows any string as text", (mode, markup) => {
    forAnyValue((x, route) => {
      const shown = as(mode)(`<b>${route}</b>`, { x }).slice(3, -4);
      expect(shown).not.toMatch(markup);
      expect(shown.replace(/&[^;]+;/g, (entity) => ENTITIES[entity])).toBe(x);
    });
  });

  it("markdown shows any string as text", () => {
    forAnyValue((x, route) => {
      const shown = as("markdown")(`**${route}**`, { x }).slice(2, -2);
      expect(shown.replace(/\\[!-/:-@[-`{-~]/g, "x")).not.toMatch(/[\\`*_~[\]()<>&{}]|^ *([-+#]|\d+\.( |$))/m);
      expect(shown.replace(/\\([!-/:-@[-`{-~])/g, "$1")).toBe(x);
    });
  });

  it.each([
    ["html", "<b>{{ 'api_7 <10% & rising' }}</b>", "<b>api_7 &lt;10% &amp; rising</b>"],
    ["html", "{{ x | e }} {{ x | safe }} {{ x | tojson }}", "&lt;a&gt; <a> &quot;\\u003ca\\u003e&quot;"],
    ["html", "{% filter upper %}<b>{{ x }}</b>{% endfilter %}", "<B>&lt;A&gt;</B>"],
    ["html", "{% filter trim | indent(1) %} <b>\n{{ x }}</b> {% endfilter %}", "<b>\n &lt;a&gt;</b>"],
    [
      "html",
      "{% macro b(v) %}<b>{{ v }}</b>{% endmacro %}{{ b(x) ~ x }}{{ b(x) | length }}",
      "<b>&lt;a&gt;</b>&lt;a&gt;10",
    ],
    ["html", "{{ [x, x] | join('<br>' | safe) }}", "&lt;a&gt;<br>&lt;a&gt;"],
    ["html", "{% filter reverse %}<b>{{ x }}{% endfilter %}", "&gt;a&lt;&gt;b&lt;"],
    ["slack", "<!here> {{ '<!channel> \"*' }} {{ \"<'\" | e }}", "<!here> &lt;!channel&gt; \"* &lt;'"],
    ["markdown", "{{ '[a](b) db-7 0.9\n- x\n1. y' }}", "\\[a\\]\\(b\\) db-7 0.9\n\\- x\n1\\. y"],
  ])("%s: %j", (mode, source, expected) => expect(as(mode)(source, { x: "<a>" })).toBe(expected));

  it("escapes trusted variables, which are only trusted in a URL or form", () => {
    expect(as("html", { trusted: new Set(["x"]) })("{{ x }}", { x: "<" })).toBe("&lt;");
  });
});
