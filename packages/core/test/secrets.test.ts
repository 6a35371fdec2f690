import fc from "fast-check";
import { expect, test } from "vitest";
import { Secrets } from "../src/host.js";

function secretsOf(...values) {
  const secrets = new Secrets();
  for (const value of values) secrets.add(value);
  return secrets;
}

test("add can be given to forEach, which also passes an index", () => {
  const secrets = new Secrets();
  ["first-secret"].forEach(secrets.add, secrets);
  expect(secrets.split("a first-secret")).toContainEqual(expect.objectContaining({ name: "" }));
});

const SECRET = 'p@ss "wörd"/(1)';

test.each([
  ["raw", SECRET],
  ["URL-encoded", encodeURIComponent(SECRET)],
  ["form-encoded", new URLSearchParams({ a: SECRET }).toString().slice(2)],
  ["JSON-escaped", JSON.stringify(SECRET).slice(1, -1)],
  ["JSON-escaped with slashes", 'p@ss \\"wörd\\"\\/(1)'],
  ["JSON-escaped to ASCII, as Python does", 'p@ss \\"w\\u00f6rd\\"/(1)'],
])("a secret is masked %s", (_, spelling) => {
  expect(secretsOf(SECRET).maskText(`a ${spelling} b ${spelling}`)).toBe("a *** b ***");
});

test("masking starts at 8 characters", () => {
  expect(secretsOf("1234567", "abcdefgh").maskText("1234567 abcdefgh")).toBe("1234567 ***");
});

test("a secret that was read with its line break is masked without it", () => {
  expect(secretsOf("from-a-file\n").maskText("Bearer from-a-file")).toBe("Bearer ***");
});

test("a secret that holds another is masked whole", () => {
  expect(secretsOf("password1", "db://me:password1@host").maskText("at db://me:password1@host")).toBe("at ***");
});

test.each(["", "...", "…"])("the start of a secret is masked where a long text was cut, before %j", (mark) => {
  const filler = "x".repeat(200);
  expect(secretsOf("token-0123456789").maskText(`${filler}token-0123${mark}`)).toBe(`${filler}***${mark}`);
});

test("a cut secret is masked whole though its start repeats", () => {
  const filler = "x".repeat(200);
  expect(secretsOf("abcdefgh-1-abcdefgh-2-end").maskText(`${filler}abcdefgh-1-abcdefgh-2`)).toBe(`${filler}***`);
});

test("a cut secret is masked though masking a whole one made the text short", () => {
  const filler = "x".repeat(174);
  expect(secretsOf("token-0123456789").maskText(`token-0123456789${filler}token-0123`)).toBe(`***${filler}***`);
});

test("a short text that only starts like a secret is left alone", () => {
  expect(secretsOf("https://hooks.example.com/T1/abc").maskText("POST https://hooks.example.com")).toBe(
    "POST https://hooks.example.com",
  );
});

test("keys and nested values are masked, in a copy", () => {
  const data = { "token-123": [{ note: "is token-123", count: 1, gap: null }] };
  expect(secretsOf("token-123").mask(data)).toEqual({ "***": [{ note: "is ***", count: 1, gap: null }] });
  expect(Object.keys(data)).toEqual(["token-123"]);
});

test("a secret made of digits is masked where it came back as a number", () => {
  expect(secretsOf("48151623").mask({ pin: 48151623, other: 42 })).toEqual({ pin: "***", other: 42 });
});

test("a log field that is not plain data does not break logging", () => {
  const lines = [];
  const loop = { token: "token-123" };
  loop.self = loop;
  secretsOf("token-123")
    .maskLogger({ warn: (...parts) => lines.push(parts) })
    .warn("Odd token-123", loop);
  expect(lines).toEqual([["Odd ***", { unreadable: "The value is not plain data" }]]);
});

test("no secret survives in any text", () => {
  const text = fc.string({ unit: "binary" });
  const property = fc.property(fc.string({ unit: "binary", minLength: 8 }), text, text, (secret, before, after) => {
    expect(secretsOf(secret).maskText(before + secret + after)).not.toContain(secret);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
