import { expect, test } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";
import { startSite, TOKENS, wordsOf } from "./support/site.js";

const choosing = (rules = {}) => ({
  name: "choosing",
  stage: "production",
  steps: [
    {
      name: "choose",
      executor: "human",
      timeout_seconds: 1800,
      prompt_template: "{{ labels.service }} is still down.",
      executor_config: {
        approvers: ["on-call"],
        options: ["restart", "restart_and_scale"],
        fields: {
          replicas: { type: "integer", minimum: 1, default: "{{ 1 + 1 }}", description: "How many pods to run" },
          drain: { type: "boolean", default: true },
        },
        escalate: [{ after_seconds: 600, approvers: ["operator"] }],
        ...rules,
      },
    },
    { name: "act", executor: "agent" },
  ],
});

async function setUp(rules = {}) {
  const site = await startSite({ pipelines: [choosing(rules)] });
  const { id, token } = await site.startWaiting("choosing");
  const chosen = async () => {
    const { option, values } = (await site.engine.waitForRun(id)).steps[0]?.parsed_output ?? {};
    return { option, values };
  };
  return { site, id, token, chosen };
}

test.skipIf(!chromiumProgram)("on a phone, an approver mends a value and picks an option", async () => {
  const { site, id, token, chosen } = await setUp();
  const page = await openPage(site, "on-call", { viewport: { width: 360, height: 740 }, hasTouch: true });
  await page.goto(`${site.ui}/runs/${id}`);
  await shows(page.locator("#standing h2"), "Waiting for approval");
  await page.getByLabel("replicas").fill("3.5");
  await page.getByLabel("drain").selectOption("false");
  await page.getByLabel("Comment").fill("Scale it");
  await press(page, "Approve: restart_and_scale");
  await shows(page.getByRole("alert"), '"replicas" must be a whole number');
  const replicas = page.getByLabel("replicas");
  expect([await replicas.inputValue(), await replicas.getAttribute("aria-invalid")]).toEqual(["3.5", "true"]);
  expect(await page.getByLabel("Comment").inputValue()).toBe("Scale it");
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);

  await replicas.fill("3");
  // Once the buttons take clicks, Enter in a field must still press none of them.
  await page.getByRole("button", { name: "Reject" }).click({ trial: true });
  await replicas.press("Enter");
  await press(page, "Approve: restart_and_scale");
  await shows(page.locator(".approval"), "restart_and_scale, replicas=3, drain=false");
  expect(await chosen()).toEqual({ option: "restart_and_scale", values: { replicas: 3, drain: false } });
  expect((await site.engine.getWait(token))?.status).toBe("settled");
});

test.skipIf(!chromiumProgram)("another's vote changes no value in an open form, and loses no comment", async () => {
  const { site, id, token } = await setUp({ approvers: ["on-call", "operator"], required_approvals: 2 });
  const page = await openPage(site, "on-call");
  const answer = (value) => site.engine.signal(token, { value, user: "operator", via: "cli" });
  await page.goto(`${site.ui}/runs/${id}`);
  await page.getByLabel("Comment").fill("Too many");
  await answer({ decision: "approve", option: "restart", values: { replicas: 50, drain: false } });
  await page.getByText("operator proposed other values").waitFor();
  const typed = () => Promise.all(["replicas", "drain", "Comment"].map((name) => page.getByLabel(name).inputValue()));
  expect(await typed()).toEqual(["2", "true", "Too many"]);
  await Promise.all([page.waitForEvent("load"), page.getByText("Use these values").click()]);
  expect(await typed()).toEqual(["50", "false", "Too many"]);
  await answer({ decision: "reject" });
  await shows(page.locator(".unsent"), "Too many");
});

test("a later approver's form starts from the first one's choice, and a differing form is no double click", async () => {
  const { site, token, chosen } = await setUp({ approvers: ["on-call", "operator"], required_approvals: 2 });
  const [first, second] = await Promise.all([site.signIn("on-call"), site.signIn("operator")]);
  const form = { option: "restart", "field.replicas": "7", "field.drain": "true" };
  const post = async (who: typeof first, fields = form) =>
    (await who.post(`/approvals/${token}/approve`, fields)).status;
  expect([await post(first), await post(first), await post(first, { ...form, "field.replicas": "" })]).toEqual([
    303, 303, 422,
  ]);
  const markup = await second.read(`/approvals/${token}`);
  expect(markup).toContain('value="7"');
  expect(wordsOf(markup)).toContain("restart, replicas=7, drain=true");
  expect(await post(second)).toBe(303);
  expect(await chosen()).toEqual({ option: "restart", values: { replicas: 7, drain: true } });
});

test("the API lists the choices, and refuses a bad one apart from a wrong person", async () => {
  const { site, token, chosen } = await setUp();
  const call = async (path: string, who: keyof typeof TOKENS, body?: object) => {
    const headers = { authorization: `Bearer ${TOKENS[who]}`, "content-type": "application/json" };
    const reply = await fetch(`${site.origin}/ops${path}`, {
      method: body ? "POST" : "GET",
      headers,
      body: JSON.stringify(body),
    });
    return [reply.status, await reply.json()];
  };
  const proposed = { values: { replicas: 2, drain: true } };
  const listed = { options: ["restart", "restart_and_scale"], fields: { replicas: { default: 2 } }, proposed };
  expect(await call("/approvals", "auditor")).toMatchObject([200, { approvals: [listed] }]);
  const path = `/approvals/${token}/approve`;
  const refused = (status: number, words: string) => [status, { detail: expect.stringContaining(words) }];
  expect(await call(path, "on-call", {})).toEqual(refused(422, "An option is required"));
  expect(await call(path, "on-call", { option: "restart", values: { replicas: 0 } })).toEqual(
    refused(422, '"replicas"'),
  );
  expect(await call(path, "operator", {})).toEqual(refused(403, "operator is added 600 s after"));
  expect(await call(path, "on-call", { option: "restart", values: { replicas: 4 } })).toMatchObject([
    200,
    { status: "approved" },
  ]);
  expect(await chosen()).toEqual({ option: "restart", values: { replicas: 4, drain: true } });
});
