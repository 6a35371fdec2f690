import { describe, expect, test } from "vitest";
import { approve } from "./helpers.js";

const text = `'"$(touch marker)\0é\n`.repeat(60_000);
const options = { variables: { text, hosts: ["a", "b"] }, env: { KEY: "abc" } };

describe("stdin", () => {
  test("arrives whole, whatever the limit on files, and expose_stdout gives all of stdout", async () => {
    const { run } = approve("cat /dev/stdin");
    const { fields } = await run({ stdin: "{{ text }}", expose_stdout: true, file_bytes: 0 }, options);
    expect(fields.stdout === text).toBe(true);
  });

  test("need not be read, and is not left in a file", async () => {
    const { run } = approve('ls "$(dirname "$0")"');
    expect(await run({ stdin: "{{ text }}" }, options)).toMatchObject({ confidence: 1, next_step_context: "job\n" });
  });

  test("keeps a block's last line break, and expands ${NAME}", async () => {
    const { run } = approve('while read -r line; do printf "<%s>" "$line"; done');
    const stdin = "${KEY}\n{{ hosts | join('\\n') }}\n";
    expect((await run({ stdin }, options)).next_step_context).toBe("<abc><a><b>");
  });

  test("refuses a missing value", async () => {
    await expect(approve("true").run({ stdin: "{{ absent }}" })).rejects.toThrow('"absent" is undefined');
  });
});

describe("expose_stdout", () => {
  test("fails where it would have to cut", async () => {
    await expect(approve("head -c 11000000 /dev/zero").run({ expose_stdout: true })).rejects.toMatchObject({
      code: "output_too_large",
      message: expect.stringContaining("too much for expose_stdout"),
    });
  });

  test("hides a parsed field of that name only when it is set", async () => {
    const { run } = approve(`printf '{"stdout": 1}'`);
    expect((await run({ parse_json: true })).fields).toEqual({ stdout: 1 });
    expect((await run({ parse_json: true, expose_stdout: true })).fields).toEqual({ stdout: '{"stdout": 1}' });
  });
});
