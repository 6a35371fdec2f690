import { createRequire } from "node:module";
import { sign as octokitSign } from "@octokit/webhooks-methods";
import { expect, test } from "vitest";
import { sources } from "../src/index.js";
import { CANCELLING, refusal, SECRET, start, withHeaders } from "./helpers.js";
import { github } from "./senders.js";

const EXAMPLES = createRequire(import.meta.url)("@octokit/webhooks-examples").flatMap(({ name, examples }) =>
  examples.map((payload) => ({ kind: name, payload })),
);
const example = (kind, action) =>
  structuredClone(EXAMPLES.find((one) => one.kind === kind && one.payload.action === action).payload);
const signed = (kind, action, more = {}) => github.sign({ ...example(kind, action), ...more }, { kind });
const read = (kind, body) =>
  sources.github.create({ secret: SECRET }).read({ body, headers: { "x-github-event": kind } }).events[0];

test("the vector in GitHub's documentation verifies", () => {
  const headers = { "x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17" };
  const source = sources.github.create({ secret: "It's a Secret to Everybody" });
  expect(source.verify(Buffer.from("Hello, World!"), headers)).toBe(true);
});

test("each of Octokit's examples starts a run, signed by Octokit", async () => {
  const { receive, eventOf, engine } = await start(github.entry(), {
    trigger: { on_resolved: "run", dedup: { enabled: false } },
  });
  const sent = new Set();
  for (const { kind, payload } of EXAMPLES) {
    const body = JSON.stringify(payload);
    const headers = { "X-GitHub-Event": kind, "X-Hub-Signature-256": await octokitSign(SECRET, body) };
    const [result] = await receive({ body, headers });
    expect(result.status, kind).toBe(kind === "ping" ? "ignored" : sent.has(body) ? "deduplicated" : "accepted");
    sent.add(body);
    if (result.status !== "accepted") continue;
    const { labels, metadata } = await eventOf(result);
    expect(labels.event).toBe([kind, payload.action].filter(Boolean).join("."));
    expect(metadata).toEqual(payload);
  }
  expect((await engine.listRuns({ limit: 1000 })).length).toBeGreaterThan(250);
});

test.for(
  "push create delete release issues issue_comment pull_request deployment deployment_status workflow_run workflow_job dependabot_alert code_scanning_alert secret_scanning_alert".split(
    " ",
  ),
)("no example of another kind passes for a %s", (claimed) => {
  const passing = EXAMPLES.filter(({ payload }) => {
    try {
      return read(claimed, payload);
    } catch (error) {
      expect(error).toMatchObject(refusal("bad_event", "another kind of event"));
      return false;
    }
  });
  expect(passing.map(({ kind }) => kind).filter((kind) => kind !== claimed)).toEqual([]);
});

test("a branch's creation that matched nothing cannot come back as its deletion", async () => {
  const { receive, statuses } = await start(github.entry(), { trigger: { match: { event: "delete" } } });
  expect(await statuses(signed("create"))).toEqual(["ignored"]);
  await expect(receive(withHeaders(signed("create"), { "X-GitHub-Event": "delete" }))).rejects.toMatchObject(
    refusal("bad_event"),
  );
});

test("a ping starts nothing under any header", async () => {
  const { receive } = await start(github.entry());
  expect(await receive(github.sign(example("ping"), { kind: "public" }))).toMatchObject([
    { status: "ignored", reason: expect.stringContaining("test of the webhook") },
  ]);
});

test("a form is read as the JSON in it, with long ids intact", async () => {
  const { event } = await start(github.entry());
  const payload = '{"ref": "refs/tags/v1+2", "after": "a", "id": 12345678901234567891}';
  const request = github.sign(new URLSearchParams({ payload }).toString());
  expect(await event(withHeaders(request, { "Content-Type": "application/x-www-form-urlencoded" }))).toMatchObject({
    labels: { event: "push", tag: "v1+2" },
    metadata: { id: "12345678901234567891" },
  });
});

test("a push has its summary and labels", () => {
  const { summary, labels } = read("push", github.payload);
  expect(summary).toBe("push in acme/shop: refs/heads/main");
  expect(labels).toEqual({ event: "push", resource: "push", repository: "acme/shop", sender: "ada", branch: "main" });
});

test("a fork's workflow run has no branch", () => {
  const run = (id) => ({
    action: "completed",
    repository: { id: 1 },
    workflow_run: { head_branch: "main", conclusion: "failure", head_repository: { id } },
  });
  expect(read("workflow_run", run(1)).labels).toMatchObject({ branch: "main", conclusion: "failure" });
  expect(read("workflow_run", run(2)).labels).not.toHaveProperty("branch");
});

test("each event of a pull request starts a run, its closing too", async () => {
  const { statuses } = await start(github.entry(), CANCELLING);
  const events = [["opened"], ["synchronize", { after: "a" }], ["synchronize", { after: "b" }], ["closed"]];
  expect(await statuses(...events.map((one) => signed("pull_request", ...one)))).toEqual(Array(4).fill("accepted"));
});

test("closing a security alert cancels its own run, unless it is open on another branch", async () => {
  const { statuses } = await start(github.entry(), CANCELLING);
  const alert = (action, number, state) =>
    github.sign(
      { action, alert: { html_url: `https://example.com/${number}`, state, rule: {} } },
      { kind: "code_scanning_alert" },
    );
  expect(await statuses(alert("created", 1, "open"), alert("fixed", 2, "fixed"))).toEqual(["accepted", "ignored"]);
  expect(await statuses(alert("fixed", 1, "open"))).not.toContain("cancelled");
  expect(await statuses(alert("fixed", 1, "fixed"))).toEqual(["cancelled"]);
});

test("without X-GitHub-Event, the refusal names it", async () => {
  const { engine } = await start(github.entry());
  await expect(engine.submit(github.payload, { source: "it" })).rejects.toMatchObject(
    refusal("bad_event", "X-GitHub-Event: push"),
  );
});

test("Gitea's form, of which only the JSON is signed, is refused with the fix", async () => {
  const { receive } = await start(github.entry());
  const { body: payload, headers } = github.sign();
  const form = { "X-Gitea-Event": "push", "Content-Type": "application/x-www-form-urlencoded" };
  const request = { body: new URLSearchParams({ payload }).toString(), headers: { ...headers, ...form } };
  await expect(receive(request)).rejects.toMatchObject(refusal("unverified", "application/json"));
});

test("Gitea's creation of a branch, which has other fields than GitHub's, is told from its deletion", () => {
  const [created, deleted] = [{ sha: "abc" }, { pusher_type: "user" }].map((own) => ({
    ...own,
    ref: "fix",
    ref_type: "branch",
  }));
  expect([read("create", created), read("delete", deleted)].map(({ labels }) => labels.branch)).toEqual(["fix", "fix"]);
  expect(() => read("delete", created)).toThrow("another kind");
  expect(() => read("create", deleted)).toThrow("another kind");
});
