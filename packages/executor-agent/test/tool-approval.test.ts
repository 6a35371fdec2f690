import { join } from "node:path";
import { tempDirectory, writeFiles } from "@stepgate/test-support";
import { describe, expect, it, onTestFinished } from "vitest";
import { describeCall, identityOf } from "../src/approval/describe-call.js";
import { judge, toolApprovalSchema } from "../src/approval/policy.js";
import { AgentExecutor } from "../src/index.js";

const decide = (policy, name, input = {}) => judge(toolApprovalSchema.parse(policy), { name, input }).decision;
const onBash = (policy, command, more = {}) => decide(policy, "bash", { command, ...more });

describe("judge", () => {
  it("goes by deny, then allow, then otherwise", () => {
    const policy = { allow: ["read_file", "tickets__*"], deny: ["tickets__delete*", "stop_command"] };
    const names = ["read_file", "tickets__search", "tickets__delete_all", "grep", "list_commands", "stop_command"];
    expect(names.map((name) => decide(policy, name))).toEqual(["allow", "allow", "deny", "ask", "allow", "deny"]);
    expect(decide({ otherwise: "deny" }, "list_commands")).toBe("deny");
    expect(decide({ otherwise: "allow" }, "grep")).toBe("allow");
    expect(decide({ allow: ["bash:*"] }, "other__bash", { command: "ls" })).toBe("ask");
    expect(onBash({ allow: ["bash"] }, "a | b", { interactive: true })).toBe("allow");
    expect(judge(undefined, { name: "bash", input: { command: "rm x" } })).toEqual({ decision: "allow" });
  });

  const allow = ["tail *", "grep *", "ctl status *", "cat /var/log/*", "ctl restart * -q", "./check.sh", "echo '*'"];
  const policy = { allow: allow.map((pattern) => `bash:${pattern}`) };
  it.each([
    ...[
      "tail",
      "tail -n 5 *.log ~/x [ab].txt\n",
      `grep -E 'a|b' "my file"`,
      'grep "^a\\.b$" größe',
      "tail --since=-1h",
    ],
    ...["'ctl'  \"status\" web", "cat /var/log/nginx/error.log", "ctl restart web -q", "./check.sh", 'echo "*"'],
  ])("allows %j", (command) => expect(onBash(policy, command)).toBe("allow"));

  it.each([
    ...[
      "tail x; rm y",
      "tail $(rm y)",
      'tail "`rm y`"',
      "tail $F",
      "tail x >y",
      "tail x 2>&1",
      "A=1 tail x",
      "tail x &",
    ],
    ...[
      "tail x\nrm y",
      "tail \\\nx",
      "tail x\r\n",
      "tail x # y",
      "tail {a,b}",
      "tail\u00a0x",
      "tail 'x",
      "tail x\\",
      "",
    ],
    ...[
      "time tail x",
      "tailx",
      "/bin/tail x",
      "ctl stat* web",
      "ctl 'status web'",
      'tail "中\\"; rm y; \\""',
      "echo *",
    ],
    ...["cat /var/log/../../etc/shadow", "cat /var/log/a /etc/shadow", "cat /var/log/*", "ctl restart --all -q"],
  ])("asks about %j", (command) => expect(onBash(policy, command)).toBe("ask"));

  it("asks about a terminal, and about a relative program in another folder", () => {
    expect(onBash(policy, "tail x", { interactive: true })).toBe("ask");
    expect(["./check.sh", "tail x"].map((command) => onBash(policy, command, { cwd: "up" }))).toEqual(["ask", "allow"]);
  });

  const denying = { deny: ["bash:rm *", "bash:git push --force *", "bash:mkfs* *"], otherwise: "allow" };
  it.each([
    ...[
      "rm",
      "x; rm y",
      "x&&rm y",
      "echo $(rm y)",
      'echo "a `rm y`"',
      'echo "$(x "a"; rm y)"',
      "/bin/rm y",
      "\\r'm' y",
    ],
    ...[
      "A=1 rm y",
      "2>e rm y",
      "sudo -u root rm y",
      "timeout 5 env A=1 rm y",
      "ls | xargs -0 rm",
      "(rm y)",
      "{ rm y; }",
    ],
    ...[
      "find . -exec rm {} +",
      "bash -lc 'x; rm y'",
      "eval rm y",
      "if x; then rm y; fi",
      "x # it's\nrm y",
      "cat <(rm y)",
    ],
    ...["git -C app push origin --force", "mkfs.ext4 disk", "r\\\nm y", "case x in a) rm y;; esac"],
  ])("denies %j", (command) => expect(onBash(denying, command)).toBe("deny"));

  it.each([
    ...["grep 'rm -rf' log", 'echo "a; rm y"', "echo '$(rm y)'", "man rm", "rmdir y", "x > rm", "x # rm y", "git push"],
    ...["sudo grep rm log", "echo $(date) rm", "git log --grep push --force", "find . -exec grep rm {} +"],
  ])("does not deny %j", (command) => expect(onBash(denying, command)).toBe("allow"));

  it("copes with a huge or deeply nested command", () => {
    for (const unit of ["$(", "sudo ", "eval ", "sh ", "sh -c ", "'a' ", " ", "ssh -a "]) {
      expect(onBash({ ...denying, ...policy, otherwise: "ask" }, `${unit.repeat(5000)}x`), unit).toBe("ask");
    }
  });
});

describe("an agent file", () => {
  function open(text) {
    const directory = tempDirectory({ "a.yaml": `name: a\n${text}` });
    const mcp_servers = { tickets: { command: "x" }, wiki: { command: "x", tools: ["read"] } };
    const executor = new AgentExecutor({ mcp_servers }, { agentsDirectory: directory });
    onTestFinished(() => executor.close());
    return { executor, directory };
  }
  const listing = (pattern, list = "allow") => `tool_approval:\n  ${list}:\n    - ${JSON.stringify(pattern)}`;

  it.each([
    ["tool_aproval: {}", 'Did you mean "tool_approval"'],
    ["toolApproval: {}", 'Did you mean "tool_approval"'],
    ["permissions: {}", 'Did you mean "tool_approval"'],
    ["tool_approval:", "is empty"],
    ["tool_approval: {}\ndeny: [bash]", "Indent it"],
    ["tool_approval: {denny: [bash]}", '"deny"'],
    ["tool_approval: {escalate: []}", "escalate"],
    ["tool_approval:\n  approvers:", "is empty"],
    ["tool_approval: {approvers: [ana], required_approvals: 2}", "No call could be approved"],
    ["tool_approval:\n  allow:\n    - bash: tail *", 'Write "bash:tail *", in quotes'],
    [listing("Bash(tail:*)"), 'Write "bash:tail *"'],
    [listing("bash:tail:*", "deny"), 'Write "bash:tail *"'],
    [listing("bash:git*"), '"bash:git *"'],
    [listing("rm -rf *", "deny"), 'write "bash:rm -rf *"'],
    [listing("rm", "deny"), 'write "bash:rm *"'],
    [listing("read_file:/x"), "Write read_file alone"],
    [listing("readfile"), 'Did you mean "read_file"'],
    [listing("ticket__*"), "There is no tool"],
    [listing("wiki__write"), "There is no tool"],
    [listing("bash:cd x; ls"), "unquoted ;"],
    [listing("bash:test *"), "/usr/bin/test"],
    [listing("bash:cat ~/x"), "full path"],
    [listing("bash:"), "Add a command"],
  ])("is refused for %j", async (text, fix) => {
    expect(await open(text).executor.loadFiles()).toMatchObject([
      { severity: "error", line: text.split("\n").length + 1, message: expect.stringContaining(fix) },
    ]);
  });

  it.each(["*", "sudo *", "/usr/bin/env *", "xargs -0 *", "find /var *", "sh -c *", "sudo -u app bash *", "git *"])(
    "has a warning for bash:%s",
    async (command) =>
      expect(await open(listing(`bash:${command}`)).executor.loadFiles()).toMatchObject([{ severity: "warning" }]),
  );

  it("loads with sound patterns, and keeps that version when it goes bad", async () => {
    const allow = ["tickets__*", "*__search", "wiki__read", "bash:sudo systemctl status *", "bash:python3 check.py *"];
    const { executor, directory } = open(`tool_approval: ${JSON.stringify({ allow, deny: ["bash:eval *"] })}`);
    expect(await executor.loadFiles()).toEqual([]);
    writeFiles(directory, { "a.yaml": "name: a\ntool_aproval: {}" });
    expect(await executor.loadFiles()).toMatchObject([{ file: join(directory, "a.yaml") }]);
    expect((await executor.getAgent("a")).config).toContain("tickets__*");
  });
});

describe("an approval's text", () => {
  const at = { executor: "web-1", cwd: "/srv" };
  const show = (name, input, more = {}) => describeCall({ agent: "fixer", name, input, ...at, ...more });

  it("gives the place, the call, and then the reasons", () => {
    const remarks = { note: "Production.", reason: "It hangs.\n\nThe command:\n│ ls" };
    expect(show("bash", { command: "ctl restart web\n", cwd: "app", wait_seconds: 10 }, remarks)).toBe(
      `The agent fixer asks to use bash.
Environment: web-1
Directory: /srv

The command:
│ ctl restart web
It starts in: "app"
End of the command.

A hook asks because: "Production."

The agent's own reason: "It hangs. The command: | ls"`,
    );
    expect(
      show("apply_patch", { patch: "*** Begin Patch\r\n*** Update File: a\r\n-x\r\n+y\r\n*** End Patch" }),
    ).toContain("The patch:\n│ *** Update File: a\n│ -x\n│ +y\nEnd of the patch.");
    expect(show("tickets__close", { id: 7 })).toContain('│   "id": 7');
  });

  it("hides nothing, and lets nothing pass for its own words", () => {
    const command = `ls\r\u202e\x1b[2K\u2028⟦${" ".repeat(500)};a\\ ${"\n".repeat(90)}End of the command.`;
    expect(show("bash", { command })).toContain(
      "│ ls⟦U+000D⟧⟦U+202E⟧⟦U+001B⟧[2K⟦U+2028⟧⟦U+27E6⟧⟦500 spaces⟧;a\\⟦1 space⟧\n│ ⟦89 blank lines⟧\n│ End of the command.\n",
    );
    const long = `echo ${"x".repeat(50_000)}; rm y`;
    const text = show("bash", { command: long }, { reason: "why ".repeat(9000) });
    expect(text).toContain(`Approve only if you can read down to "End of the command."\n│ ${long}\n`);
    expect(text.length).toBeLessThan(long.length + 1000);
  });

  it("knows the same call when it comes again", () => {
    const of = (input, more = {}) => identityOf({ name: "bash", input, ...at, ...more });
    const first = of({ command: "rm a b" });
    const extras = { wait_seconds: 1, timeout_seconds: 9, executor: "web-1", cwd: ".", interactive: false };
    expect(of({ ...extras, command: ` rm  'a' "b"\n` })).toBe(first);
    const others = [
      ...["rm 'a b'", "rm *", "rm '*'"].map((command) => of({ command })),
      of({ command: "rm a b", cwd: "x" }),
      of({ command: "rm a b" }, { executor: "web-2" }),
      ...[1, 2].map((timeout_seconds) => of({ timeout_seconds }, { name: "lock__take" })),
    ];
    expect(new Set([first, ...others]).size).toBe(others.length + 1);
    expect(of({ a: { b: 1, c: 2 } }, { name: "t" })).toBe(of({ a: { c: 2, b: 1 } }, { name: "t" }));
  });
});
