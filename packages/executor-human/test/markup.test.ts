import { createRenderer } from "@stepgate/core/host";
import fc from "fast-check";
import { expect, it } from "vitest";
import { renderMessage } from "../src/markup/render-message.js";
import { toPlainText } from "../src/markup/span.js";
import { toSlackMessage } from "../src/slack/slack-message.js";
import { toTelegramHtml } from "../src/telegram/telegram-text.js";
import { readMessage } from "./fakes/slack.js";
import { parseHtml } from "./fakes/telegram.js";

const render = (template, variables = {}) => renderMessage(template, createRenderer(variables, {}));
const html = (template, variables?) => toTelegramHtml({ body: render(template, variables), footer: [] });

const PIECES = [
  "<b>",
  "</b>",
  "<code>",
  "</code>",
  "<pre>",
  "<blockquote>",
  "</blockquote>",
  '<a href="https://a.example/?a&b">',
  "</a>",
  "<!here>",
  "<@U1>",
  "<https://a.example|x>",
  "[x](https://a.example)",
  "&amp;",
  "&#0;",
  "&#xD800;",
  "```",
  "😀",
  ..."*_~`|<>&\\\"' \nab()[]",
];
const awkward = fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }).map((pieces) => pieces.join(""));
const options = { seed: 4, numRuns: 500 };

it.each([
  ["<B>a <i>b</i></b> <strong>c", "<b>a <i>b</i></b> <b>c</b>"],
  ["<b>a <i>b</b> c</i>", "<b>a <i>b</i></b><i> c</i>"],
  ["*a* **b** _c_ ~d~ `e` *_f_*", "<b>a</b> <b>b</b> <i>c</i> <s>d</s> <code>e</code> <b><i>f</i></b>"],
  ["```\nls *\n```", "<pre>ls *</pre>"],
  ["<code>a *b* `c`</code>", "<code>a *b* `c`</code>"],
  ["a<br>b<p>c</p>d", "a\nbc\nd"],
  [
    "<https://a.example|A> [B](https://b.example)",
    '<a href="https://a.example">A</a> <a href="https://b.example">B</a>',
  ],
  ["rm *.log *.tmp; disk_used_pct __init__ 2 * 3 * 4 */5 * * ~/a ~/b", undefined],
  ["a < b && <host> &lt; &nbsp;", "a &lt; b &amp;&amp; &lt;host&gt; &lt; &amp;nbsp;"],
  ["ends with {", undefined],
])("reads %j", (template, expected) => {
  expect(html(template)).toBe(expected ?? template);
});

it("keeps a link's address in plain text, and drops one that is not for the web", () => {
  const template = '<a href="{{ url }}">the <b>graph</b></a>';
  expect(toPlainText(render(template, { url: "https://a.example/x_(y)?a=1&b=2" }))).toBe(
    "the graph (https://a.example/x_(y)?a=1&b=2)",
  );
  expect(html(template, { url: "file:///notes.txt" })).toBe("the <b>graph</b>");
});

it("makes no tag or mention of a value between the author's brackets", () => {
  for (const x of ["b", "!channel", "@U1", "/b"]) expect(render("<{{ x }}>", { x })).toEqual([{ text: `<${x}>` }]);
  expect(render("<@{{ x }}>", { x: "U1" })).toEqual([{ text: "@U1", mention: "@U1" }]);
  expect(render("<{{ x }}|graph>", { x: "https://a.example" })).toEqual([{ text: "graph", link: "https://a.example" }]);
});

it("reads a value's markup only with safe", () => {
  expect(html("{{ x }} {{ x | safe }}", { x: "<b>a</b> *b*" })).toBe("&lt;b&gt;a&lt;/b&gt; *b* <b>a</b> <b>b</b>");
});

it("shows any value as it is, wherever it stands", () => {
  const places = [
    ["", ""],
    ["<b>", "</b>"],
    ["*", "*"],
    ["`", "`"],
    ["<pre>", "</pre>"],
    ["<https://a.example|", ">"],
  ];
  fc.assert(
    fc.property(awkward, fc.constantFrom(...places), (x, [before, after]) => {
      const body = render(`${before}({{ x }})${after}`, { x });
      expect(body.map(({ text }) => text)).toEqual([`(${x})`]);
      expect(parseHtml(toTelegramHtml({ body, footer: [] }))).toBe(`(${x})`);
      expect(readMessage(toSlackMessage({ body, footer: [] }, true)).text).toBe(`(${x})`);
    }),
    options,
  );
});

it("writes what both services accept, whatever the author wrote and however much", () => {
  fc.assert(
    fc.property(awkward, fc.constantFrom(1, 400), (source, times) => {
      const card = { body: render(`x${source.repeat(times)}`), footer: [{ text: "end" }], token: "t" };
      const text = parseHtml(toTelegramHtml(card));
      expect(text.length).toBeLessThanOrEqual(4096);
      expect(text).toMatch(/^x\P{Surrogate}*end$/u);
      expect(readMessage(toSlackMessage(card, true)).text).toMatch(/^x.*end$/s);
    }),
    { ...options, numRuns: 100 },
  );
});
