import fc from "fast-check";
import { expect, it } from "vitest";
import { judge, toolApprovalSchema } from "../src/approval/policy.js";
import { readSimpleCommand } from "../src/approval/simple-command.js";
import { realBash } from "./real-bash.js";

const SEED = Number(process.env.PROPERTY_SEED ?? 16);
const RUNS = Number(process.env.PROPERTY_RUNS ?? 1000);

/** Each pattern, with what it promises about the words that the program gets. Written apart from the matcher. */
const PROMISES: Record<string, (argv: string[]) => boolean> = {
  "bash:tail *": ([program]) => program === "tail",
  "bash:ctl status *": ([program, verb]) => program === "ctl" && verb === "status",
  "bash:ctl show 'b c.log'": (argv) => JSON.stringify(argv) === '["ctl","show","b c.log"]',
  "bash:ctl read logs/*": ([program, verb, path, ...more]) =>
    program === "ctl" && verb === "read" && path.startsWith("logs/") && more.length === 0,
  "bash:ctl stop * now": (argv) => argv.length === 4 && /^ctl,stop,(?!-).*,now$/s.test(String(argv)),
};
const POLICY = toolApprovalSchema.parse({ allow: Object.keys(PROMISES), otherwise: "deny" });

// No piece has a slash but after "logs", and none can become one, so no command reaches out of its folder.
const HARMLESS = [
  "a.log",
  "-n",
  "5",
  "--since=-1h",
  "é",
  "中",
  "x=y",
  "logs/app.log",
  "HEAD~1",
  "a#b",
  "%s",
  "@",
  "status",
];
const GLOBS = ["*", "*.log", "?", "[a-z]*", "x*", "logs/*", "stat*", "~", "x=~", "[", "]", "!"];
const SYNTAX = [
  ...[
    ";",
    "&",
    "&&",
    "||",
    "|",
    "|&",
    "\n",
    "\r",
    "\r\n",
    "\t",
    " ",
    "\\\n",
    "\\",
    "'",
    '"',
    "`",
    "#",
    "(",
    ")",
    "{",
    "}",
  ],
  ...["$", "$$", "$x", "$(other)", "`other`", "<(other)", ">(other)", "${x:-$(other)}", "$((x[$(other)]))", "$[1]"],
  ...["$'\\x3b'", "$'\\''", '$"x"', "${IFS}", "{a,b}", "{Z..a}", "{Z..a}'$(other)'", "@(a|b)", "!!", "x[$(other)]"],
  ...[
    ">made",
    ">>made",
    "&>made",
    "2>made",
    ">|made",
    "<>made",
    ">&made",
    "{x}>made",
    "<a.log",
    "<<<x",
    "<<E",
    "other",
  ],
  ...[
    "; other",
    "\nother",
    "& other",
    "\u00a0",
    "\u2003",
    "\u2028",
    "\u0085",
    "\u200b",
    "\uff1b",
    "\x01",
    "\x7f",
    "\v",
    "\f",
  ],
];
const OTHER_STARTS = [
  ...["tailx", "other", "tai?", "tail*", "{tail,other}", "$(other)tail", "x=1 tail", "x=$(other) tail", ">made tail"],
  ...[
    "time tail",
    "! tail",
    "coproc tail",
    "exec tail",
    "command tail",
    "eval tail",
    "(tail",
    "{ tail",
    "tail()",
    "#tail",
  ],
  ...["ctl", "ctl stat*", "ctl {status,stop}", "ctl 'status x'", "ctl ~", "tail\u00a0"],
];
const STARTS = [
  "tail",
  " tail",
  "\ntail",
  "'tail'",
  't"ai"l',
  "\\tail",
  "ctl status",
  "ctl\t'status'",
  'ctl  st""atus',
];

const piece = fc.constantFrom(...HARMLESS, ...GLOBS, ...SYNTAX);
const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(""));
const fragment = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...HARMLESS) },
  { weight: 2, arbitrary: fc.constantFrom(...GLOBS) },
  { weight: 3, arbitrary: fc.constantFrom(...SYNTAX) },
  { weight: 3, arbitrary: text.map((inside) => `'${inside}'`) },
  { weight: 3, arbitrary: text.map((inside) => `"${inside}"`) },
  { weight: 1, arbitrary: text.map((inside) => `"${inside.replace(/[$`"\\]/g, "\\$&")}"`) },
  { weight: 1, arbitrary: text.map((inside) => inside.replace(/[ -~]/g, "\\$&")) },
);
const word = fc.array(fragment, { minLength: 1, maxLength: 2 }).map((fragments) => fragments.join(""));
const start = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...STARTS) },
  { weight: 1, arbitrary: fc.constantFrom(...OTHER_STARTS) },
);
const command = fc
  .tuple(
    fc.oneof(
      { weight: 6, arbitrary: fc.tuple(start, fc.array(word, { maxLength: 3 })).map((all) => all.flat().join(" ")) },
      { weight: 1, arbitrary: word.map((name) => `ctl read logs/${name}`) },
      { weight: 1, arbitrary: word.map((name) => `ctl stop ${name} now`) },
      {
        weight: 1,
        arbitrary: fc.constantFrom('"b c.log"', "b\\ c.log", "b c.log", "b*").map((name) => `ctl show ${name}`),
      },
    ),
    fc.constantFrom("", "", "\n", " "),
  )
  .map((parts) => parts.join(""));

const isAllowed = (policy, command) => judge(policy, { name: "bash", input: { command } }).decision === "allow";

function faultOf({ started, wrote, output }): string | undefined {
  if (wrote) return "wrote a file";
  if (started.length !== 1) return `started ${started.length > 1 ? "more" : "nothing"}`;
  if (output !== "") return "made bash complain";
  return Object.values(PROMISES).some((holds) => holds(started[0])) ? undefined : "fits no pattern";
}

it("in real bash, a command that a pattern allows starts that program alone, and writes no file", {
  timeout: 3_600_000,
}, () => {
  const run = realBash();
  let accepted = 0;
  const property = fc.property(command, (command) => {
    if (!isAllowed(POLICY, command)) return;
    accepted++;
    const outcome = run(command);
    expect(faultOf(outcome)).toBeUndefined();
    const { words } = readSimpleCommand(command);
    if (words.every(({ expanding }) => !expanding)) expect(outcome.started[0]).toEqual(words.map(({ text }) => text));
  });
  fc.assert(property, { seed: SEED, numRuns: RUNS });
  if (process.env.PROPERTY_RUNS) console.log(`${accepted} of ${RUNS} commands were allowed and run.`);
  expect(accepted / RUNS).toBeGreaterThan(0.25);
  expect(accepted / RUNS).toBeLessThan(0.75);
});

it("the same commands show up a matcher that looks only at the start", () => {
  const run = realBash();
  const faults = new Set<string | undefined>();
  const wanted = ["started more", "wrote a file"];
  for (const sample of fc.sample(command, { seed: SEED, numRuns: 3000 })) {
    if (wanted.every((fault) => faults.has(fault))) break;
    if (sample.startsWith("tail ") && !isAllowed(POLICY, sample)) faults.add(faultOf(run(sample)));
  }
  expect([...faults]).toEqual(expect.arrayContaining(wanted));
});

it("not even bash:* allows a builtin or a keyword to start a program", () => {
  const run = realBash();
  const policy = toolApprovalSchema.parse({ allow: ["bash:*"], otherwise: "deny" });
  const names = run("compgen -b -k").output.trim().split("\n");
  const allowed = names.filter((name) => isAllowed(policy, `${name} x`));
  expect(allowed.sort()).toEqual(["cd", "echo", "false", "kill", "pwd", "true", "type"]);
  for (const name of allowed) {
    for (const rest of ["other", "-v 'x[$(other)]'", "x*"]) {
      expect(run(`${name} ${rest}`), `${name} ${rest}`).toMatchObject({ started: [], wrote: false });
    }
  }
  // Why the others are refused.
  expect(run("test -v 'x[$(other)]'").started).toEqual([["other"]]);
});
