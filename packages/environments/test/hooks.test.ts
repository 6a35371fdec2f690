import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { describe, expect, test } from "vitest";
import { EnvironmentCatalog } from "../src/index.js";
import { localFile, makeCatalog, makeWorkspace } from "./helpers.js";

const hookFile = (hook, matcher = "", event = "PreToolUse") =>
  JSON.stringify({ hooks: { [event]: [{ matcher, hooks: [{ type: "command", ...hook }] }] } }, null, 1);
const reply = (hookSpecificOutput) => ({ command: `echo '${JSON.stringify({ hookSpecificOutput })}'` });
const TOUCH = { command: "touch ran", wait_seconds: 50 };

async function touchWith(...file) {
  const made = await makeWorkspace({ "hooks/guard.yaml": hookFile(...file) });
  const result = await made.workspace.call("bash", TOUCH);
  return { ...made, result, ran: existsSync(join(made.work, "ran")) };
}

describe("a PreToolUse hook", () => {
  test("reads the call in its own folder", async () => {
    const { directory, work, ran } = await touchWith({ command: "cat > seen.json; echo only a log line" });
    expect(ran).toBe(true);
    expect(JSON.parse(readFileSync(join(directory, "hooks/seen.json"), "utf8"))).toMatchObject({
      hook_event_name: "PreToolUse",
      tool_name: "bash",
      tool_input: TOUCH,
      executor: "local",
      cwd: work,
    });
  });

  test.each([
    ["exit 2", { command: "echo not today >&2; exit 2", on_failure: "allow" }, /not today/],
    ["deny", reply({ permissionDecision: "deny", permissionDecisionReason: "policy" }), /policy/],
    ["ask", reply({ permissionDecision: "ask" }), /no reason/],
    ["a misspelt deny", reply({ permissionDecison: "deny" }), /not understood/],
    ["cut-off JSON", { command: "echo '{\"hookSpec'" }, /hook failed/],
    ["a crash", { command: "no-such-program" }, /code 127/],
    ["a timeout", { command: "sleep 100", timeout: 0.2 }, /timed out after 0.2 s/],
  ])("blocks by %s", async (_, hook, reason) => {
    expect(await touchWith(hook)).toMatchObject({
      ran: false,
      result: { blocked: true, isError: true, text: expect.stringMatching(reason) },
    });
  });

  test("that breaks lets the call go on with on_failure: allow", async () => {
    expect((await touchWith({ command: "exit 1", on_failure: "allow" })).ran).toBe(true);
  });

  test.each([
    ["grep|bash", false],
    ["Bash", false],
    ["^ba.*", false],
    ["^Bash$", false],
    ["grep | bash", false],
    ["*", false],
    ["grep|glob", true],
    ["ash", true],
  ])("with the matcher %s lets bash run: %s", async (matcher, ran) => {
    expect((await touchWith({ command: "exit 2" }, matcher)).ran).toBe(ran);
  });

  test("rewrites the input, which is then checked", async () => {
    const good = await touchWith(reply({ updatedInput: { command: "echo rewritten", wait_seconds: 50 } }));
    expect(good).toMatchObject({
      ran: false,
      result: { data: { output: "rewritten\n" }, input: { command: "echo rewritten" } },
    });
    const bad = await touchWith(reply({ updatedInput: { command: 5 } }));
    expect(bad).toMatchObject({ ran: false, result: { isError: true, text: expect.stringContaining("not valid") } });
  });

  test("does not move a call to the default environment by leaving out executor", async () => {
    const other = tempDirectory();
    const hooks = [{ event: "PreToolUse", run: () => ({ updatedInput: TOUCH }) }];
    const { workspace } = await makeWorkspace({ "environments/other.yaml": localFile("other", other) }, { hooks });
    await workspace.call("bash", { command: "true", executor: "other" });
    expect(existsSync(join(other, "ran"))).toBe(true);
  });

  test("covers a caller's own tools", async () => {
    const { workspace } = await makeWorkspace({ "hooks/a.yaml": hookFile({ command: "exit 2" }, "tracker__.*") });
    const run = async (input) => ({ text: input.say });
    expect(await workspace.callExternal("tracker__close", { say: "hi" }, run)).toMatchObject({ blocked: true });
    expect(await workspace.callExternal("other", { say: "hi" }, run)).toMatchObject({ text: "hi", isError: false });
  });
});

test("a PostToolUse hook sees the result and can withhold it", async () => {
  const { result, ran } = await touchWith({ command: "grep -q 'exit_code: 0' && exit 2" }, "", "PostToolUse");
  expect(ran).toBe(true);
  expect(result).toMatchObject({ blocked: true, text: expect.stringContaining("withheld") });
  expect(result.data).toBeUndefined();
});

describe("hook files", () => {
  test.each([
    [hookFile({ command: "true" }, "(a"), "error", 5, /Invalid regular expression/],
    [hookFile({ command: "true" }, "apply_pach"), "warning", 5, /Did you mean "apply_patch"/],
    [hookFile({ command: "true" }, "", "PreTooluse"), "error", 3, /Did you mean "PreToolUse"/],
    [hookFile({ command: "true" }, "", "BeforeCall"), "error", 3, /BeforeCall/],
    [hookFile({ command: "true" }, "bash, apply_patch"), "error", 5, /Write bash\|apply_patch\./],
    [hookFile({ command: "true" }, "bash grep"), "error", 5, /Write bash\|grep\./],
    ...["“bash”", "ｂａｓｈ", '"bash"', "/bash/", "bash\u200B", "bash;grep", "“bash|grep|glob”"].map((matcher) => [
      hookFile({ command: "true" }, matcher),
      "error",
      5,
      /No tool's name has the character/,
    ]),
    [hookFile({ command: "true" }, "bash |git_.*"), "warning", 5, /character " "/],
    ...["bash.", "^(Shell|grep)$", "^bsah$"].map((matcher) => [
      hookFile({ command: "true" }, matcher),
      "warning",
      5,
      /Did you mean "bash"/,
    ]),
    [hookFile({}), "error", 7, /"command" is required/],
  ])("get located problems (%#)", async (text, severity, line, message) => {
    expect(await makeCatalog({ "hooks/a.yaml": text }).catalog.load()).toMatchObject([
      { severity, line, message: expect.stringMatching(message) },
    ]);
  });

  test("get no problem for a matcher that works", async () => {
    const matchers = [
      "*",
      "bash.*",
      "^(?!bash$)",
      "(?:bash|grep)",
      "[^ ]{1,9}",
      "fs__(read|write)",
      "grep__.*",
      "bash | grep",
      "\\bbash ?",
    ];
    const files = matchers.map((matcher, index) => [`hooks/${index}.yaml`, hookFile({ command: "true" }, matcher)]);
    expect(await makeCatalog(Object.fromEntries(files)).catalog.load()).toEqual([]);
  });

  test("get a warning if they are not loaded, which a hook's scripts and data do not", async () => {
    const text = hookFile({ command: "exit 2" });
    const { catalog } = makeCatalog({
      "environments/box.yml.txt": "",
      "hooks/a.yaml.txt": text,
      "hooks/b.json": text,
      "hooks/prod/c.yaml": text,
      "hooks/.off/d.yaml": text,
      "hooks/e.yaml.bak": text,
      "hooks/emptied.yaml": "",
      "hooks/guard": "#!/bin/sh\nexit 2",
      "hooks/package.json": '{"hooks": {"pre-commit": "lint"}}',
      "hooks/data/rules.yaml": "deny: [rm]",
    });
    expect(await catalog.load()).toMatchObject(
      [/named box\.yaml/, /named a\.yaml/, /Rename the file to b\.yaml/, /Move the file to .*hooks\/c\.yaml/].map(
        (message) => ({ severity: "warning", message: expect.stringMatching(message) }),
      ),
    );
    expect(catalog.hooks()).toEqual([]);
  });

  test("get a warning if the folder that the config names is missing", async () => {
    const setup = { configDirectory: tempDirectory({ "guards/.keep": "" }), packages: [] };
    const load = (hooks_dir) => EnvironmentCatalog.fromConfig({ hooks_dir }, setup).load();
    expect(await load("./hookz")).toMatchObject([{ severity: "warning", file: join(setup.configDirectory, "hookz") }]);
    expect([...(await load("./hooks")), ...(await load("guards"))]).toEqual([]);
  });

  test("block everything until they first load, and then keep their last good version", async () => {
    const { workspace, catalog, directory } = await makeWorkspace({ "hooks/a.yaml": "hooks: [" });
    const blocked = async () => [
      (await workspace.call("list_commands", {})).blocked,
      (await workspace.call("bash", TOUCH)).blocked,
    ];
    expect(await blocked()).toEqual([true, true]);
    for (const text of [hookFile({ command: "exit 2" }, "bash"), "hooks: ["]) {
      writeFiles(directory, { "hooks/a.yaml": text });
      await catalog.load();
      expect(await blocked()).toEqual([false, true]);
    }
  });
});

test("a 64-bit id in a hook's rewrite keeps its digits", async () => {
  const command = `echo '{"hookSpecificOutput": {"updatedInput": {"id": 8202522731445525543}}}'`;
  const hooks = { PreToolUse: [{ hooks: [{ type: "command", command }] }] };
  const { workspace } = await makeWorkspace({ "hooks/guard.yaml": JSON.stringify({ hooks }) });
  const result = await workspace.callExternal("tickets__close", {}, async ({ id }) => ({ text: `${id}` }), {});
  expect(result.text).toBe("8202522731445525543");
});

test.each([
  ["bash:echo *", "error", "Write bash,"],
  ["Bash(echo *)", "error", "Write bash,"],
  ["Edit(src/.*)", "error", "Write apply_patch,"],
  ["Write", "warning", '"apply_patch"'],
  ["shell", "warning", '"bash"'],
  ["bash(.*)"],
  ["read(_file|_command_output)"],
])("a matcher such as %s, from another syntax, is reported", async (matcher, severity, text) => {
  const problems = await makeCatalog({ "hooks/guard.yaml": hookFile({ command: "exit 2" }, matcher) }).catalog.load();
  expect(problems).toMatchObject(severity ? [{ severity, message: expect.stringContaining(text) }] : []);
});
