import { join } from "node:path";
import { tempDirectory } from "@stepgate/test-support";
import { describe, expect, it } from "vitest";
import { child, pipeline, probe, project } from "./harness.js";

const echo = pipeline("echo", [probe("say", {}, { prompt_template: "{{ summary }}" })]);

describe("run", () => {
  it.each([
    ["completed", 0, probe("a")],
    ["stopped", 0, probe("a", { proceed: false })],
    ["failed", 1, probe("a", { fail: true })],
    ["escalated", 3, probe("a", { confidence: 0.2 })],
    ["aborted", 3, probe("a", { confidence: 0.2 }, { on_low_confidence: "abort" })],
    ["waiting", 4, probe("a", { wait: true })],
  ])("exits for a run that is %s with %i", async (status, code, step) => {
    const result = await project(pipeline("p", [step])).run("--json run p --no-wait");
    expect([JSON.parse(result.stdout).status, result.code]).toEqual([status, code]);
  });

  it("takes inputs from --set, and names one that is missing, bad or set twice", async () => {
    const inputs = { query: { type: "string" }, count: { type: "integer", default: 1 } };
    const { run } = project({ "pipelines/p.yaml": JSON.stringify({ name: "p", inputs, steps: [probe("a")] }) });
    const { id } = JSON.parse((await run("--json run p --set query=a=b --set count=3")).stdout);
    const [shown, ...refused] = await Promise.all(
      [`runs show ${id}`, "run p", "run p --set query=a --set count=x", "run p --set query=a --set query=b"].map(
        (line) => run(line),
      ),
    );
    expect(shown.stdout).toMatch(/Inputs +query=a=b count=3/);
    expect(refused.map(({ code, stderr }) => [code, stderr])).toEqual(
      [/"query" is required.*--set/s, /"count" must be a whole number/, /"query" is set twice/].map((message) => [
        2,
        expect.stringMatching(message),
      ]),
    );
  });

  it("shows children and traces as plain lines on stderr, and the result on stdout", async () => {
    const { run } = project({
      "flows/top.yml": JSON.stringify({ name: "top", steps: [child("sub", "inner")], colour: "red" }),
      "flows/inner.yaml": JSON.stringify({ name: "inner", steps: [probe("think", { agent: true, leak: true })] }),
    });
    const { code, stdout, stderr } = await run("run flows/top.yml");
    expect(code).toBe(0);
    expect(stdout).toMatch(/^top completed \(.*1,500 tokens, run [\w-]+\)\n {2}think is done\n$/);
    expect(stderr).toMatch(/^flows\/top.yml:1:\d+: warning: .*colour/);
    expect(stderr.match(/stage: production/g)).toHaveLength(1);
    expect(stderr).toContain('sub › think: → grep {"pattern":"think is done"}');
    expect(stderr).toContain("info: think: Noted");
    expect(stderr).toMatch(/completed +sub › think +1\.00/);
    expect(stderr).not.toContain("\x1b");
  });

  it("finds a third party's executor from the config's folder, and honours logging.level", async () => {
    const { cwd, run } = project({
      "config.yaml": "logging: {level: warn}",
      ...pipeline("p", [probe("a", { agent: true })]),
    });
    const { code, stderr } = await run(["run", "p", "--config", join(cwd, "config.yaml")], { cwd: tempDirectory() });
    expect(code).toBe(0);
    expect(stderr).not.toMatch(/Noted|In testing/);
  });

  it("lets no control sequence through, in any output", async () => {
    const summary = "a\x1b[2Jb\x9b31m\x07\u202e\rc\ncompleted   forged";
    const { run } = project(
      pipeline("p", [probe("a", { agent: true, wait: true }, { prompt_template: "{{ summary }}" })]),
    );
    const started = await run("run p --input - --no-wait --json", { input: JSON.stringify({ summary }) });
    const record = JSON.parse(started.stdout);
    expect(record.normalised_context.summary).toBe(summary);
    const others = await Promise.all(
      ["runs list", `runs show ${record.id} --log`, "approvals list"].map((line) => run(line)),
    );
    for (const { stdout, stderr } of [started, ...others]) {
      expect(stdout).toContain("a\\u001b[2Jb\\u009b31m");
      expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(stdout + stderr).not.toMatch(/^completed +forged/m);
    }
  });

  it("flushes a large record to a pipe, and ends quietly if the reader leaves", async () => {
    const { start, json } = project(echo);
    const input = JSON.stringify({ summary: "x".repeat(1_000_000) });
    expect((await json("run echo --input -", { input })).steps[0].parsed_output.summary).toHaveLength(1_000_000);
    const cut = start("run echo --input - --json", { input });
    cut.child.stdout.once("data", () => cut.child.stdout.destroy());
    const { code, stderr } = await cut.done;
    expect([code, /EPIPE|error/.test(stderr)]).toEqual([0, false]);
  });

  it("says when an event is a duplicate, and when a run queues", async () => {
    const { run, calls } = project(pipeline("p", [probe("a", { wait: true })], { concurrency_key: "db" }));
    const input = '{"idempotency_key": "k"}';
    const first = JSON.parse((await run("run p --input - --no-wait --json", { input })).stdout);
    const [again, other] = await Promise.all([run("run p --input -", { input }), run("run p --no-wait")]);
    expect(again.stderr).toContain("duplicate");
    expect(again.stdout).toContain(first.id);
    expect(other.stderr).toContain(`Queued behind run ${first.id}`);
    expect([again.code, other.code, calls()]).toEqual([4, 4, ["a"]]);
  });
});

describe("--input", () => {
  it("reads UTF-16, and keeps every digit of a long id", async () => {
    const text =
      '\uFEFF{"summary": "Größe \\" 12345678901234567890",\r\n "data": {"id": 9007199254740993, "n": 1.5e300}}';
    const { json } = project({ ...echo, "event.json": Buffer.from(text, "utf16le") });
    expect((await json("run echo --input event.json")).normalised_context).toMatchObject({
      summary: 'Größe " 12345678901234567890',
      metadata: { id: "9007199254740993", n: 1.5e300 },
    });
  });

  it("passes on the source, the strategy and the team", async () => {
    const input = JSON.stringify({
      alerts: [{ annotations: { summary: "one" } }],
      commonAnnotations: { summary: "all" },
    });
    const line = "run echo --input - --source alertmanager --strategy common_labels --team db";
    expect(await project(echo).json(line, { input })).toMatchObject({
      team: "db",
      normalised_context: { source: "alertmanager", summary: "all" },
    });
  });
});

describe("bad usage", () => {
  it.each([
    ["run echo --input -", '{\n  "a": 1\n  "b": 2}', /^stdin:3:3: error: .*comma/],
    ["run echo --input -", "[1]", /one JSON object/],
    ["run echo --input -", `{"summary": "${"x".repeat(300)}"}`, /limits\.body_bytes/],
    ["run echo --input missing.json", "", /missing\.json: There is no such file/],
    ["run ecco", "", /Did you mean "echo"/],
    ["run typo.yaml", "", /^typo\.yaml:4:5: error: .*confidence_threshold/],
    ["run echo --config missing.yaml", "", /missing\.yaml.*no such file/],
    ["run echo --source pager", "", /generic, alertmanager/],
    ["run echo --source alertmanager", "", /needs a body to read/],
    ["run echo --strategy each", "", /--strategy has no effect.*alertmanager/],
    ["run echo --header a:b", "", /--header has no effect/],
    ["run echo --header push", "", /a name, a colon and a value/],
    ["runs show nothing", "", /There is no run "nothing"/],
    ["rnu", "", /Did you mean run/],
  ])("%s exits 2 with a cause and no stack", async (line, input, cause) => {
    const { run, calls } = project({
      ...echo,
      "config.yaml": "limits: {body_bytes: 200}",
      "typo.yaml": "name: typo\nsteps:\n  - name: a\n    confidence_treshold: 1\n    executor: probe\n",
    });
    const { code, stdout, stderr } = await run(line, { input });
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([code, stdout, calls()]).toEqual([2, "", []]);
  });
});
