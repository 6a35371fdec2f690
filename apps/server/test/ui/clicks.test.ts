import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { describe, expect, test, vi } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";
import { aimAt, button, centreOf, clickTwice } from "./support/mouse.js";
import { type Site, startSite } from "./support/site.js";

const ask = (name: string, executor_config = {}) => ({
  name,
  executor: "human",
  prompt_template: `The ${name} question`,
  executor_config,
});
const act = { name: "act", executor: "agent" };
const pipelines = [
  { name: "two", steps: [ask("first"), ask("second"), act] },
  { name: "quorum", steps: [ask("first", { required_approvals: 2 }), act] },
  { name: "plain", steps: [act] },
];

/** The answers that the run has counted. */
async function answers(site: Site, id: string): Promise<string[]> {
  const log = await site.engine.getRunLog(id);
  return log
    .filter(({ type, data }) => type === "answer" && Object(data).outcome !== "refused")
    .map(({ step, data }) => `${step} ${Object(data).value.decision}`);
}

/** The answers once the page has loaded again, and a second click has had time to arrive. */
async function answersAfter(site: Site, id: string, page: Page, clicks: () => Promise<unknown>): Promise<string[]> {
  await Promise.all([page.waitForEvent("load"), clicks()]);
  await sleep(500);
  return answers(site, id);
}

/** A slow way to the server, on which the page stays as it is after the first click. */
async function delayReplies(page: Page, ms: number): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("Network.enable");
  const conditions = { offline: false, latency: ms, downloadThroughput: -1, uploadThroughput: -1 };
  await session.send("Network.emulateNetworkConditions", conditions);
}

/** The last part of each path that is posted to from now on. */
function watchPosts(site: Site): string[] {
  const posts: string[] = [];
  site.http.on("request", ({ method, url = "" }) => method === "POST" && posts.push(url.split("/").at(-1) ?? ""));
  return posts;
}

describe.skipIf(!chromiumProgram).each([
  ["with", true, [0, 50, 200, 500]],
  ["without", false, [0, 150, 500]],
])("%s JavaScript", (_, javaScriptEnabled, delays) => {
  async function open(site: Site, path: string) {
    const page = await openPage(site, "operator", { javaScriptEnabled });
    await page.goto(site.ui + path);
    return page;
  }

  test.each(delays)("two clicks on Approve, %i ms apart, approve one of two approvals in a row", async (delay) => {
    const site = await startSite({ pipelines });
    const { id } = await site.startWaiting("two");
    const page = await open(site, `/runs/${id}`);
    const point = await aimAt(button(page, "Approve"));
    expect(await answersAfter(site, id, page, () => clickTwice(page, point, delay))).toEqual(["first approve"]);
    expect(await page.getByRole("alert").count()).toBe(0);
  });

  test.each(delays)("two clicks by the first of two voters, %i ms apart, are one vote", async (delay) => {
    const site = await startSite({ pipelines });
    const { id, token } = await site.startWaiting("quorum");
    const page = await open(site, delay % 100 ? `/approvals/${token}` : `/runs/${id}`);
    const { x, y } = await aimAt(button(page, "Approve"));
    // The vote pushes the buttons down a line, which the lower edge of Approve still reaches.
    const clicks = () => clickTwice(page, { x, y: y + 19 }, delay);
    expect(await answersAfter(site, id, page, clicks)).toEqual(["first approve"]);
    expect(await page.getByRole("alert").count()).toBe(0);
    expect((await centreOf(button(page, "You approved"))).x).toBeCloseTo(x, -1);
  });

  // On a busy machine, the second click of each pair above may come before the next page does.
  test.each(["two", "quorum"])("a second click as soon as the next page is there does nothing: %s", async (name) => {
    const site = await startSite({ pipelines });
    const { id } = await site.startWaiting(name);
    const page = await open(site, `/runs/${id}`);
    const { x, y } = await aimAt(button(page, "Approve"));
    await delayReplies(page, 200);
    await Promise.all([page.waitForEvent("load"), page.mouse.click(x, y + 19)]);
    await page.mouse.click(x, y + 19);
    await sleep(500);
    expect(await answers(site, id)).toEqual(["first approve"]);
  });

  test.each(delays)("two clicks on Start the rerun, %i ms apart, start one run", async (delay) => {
    const site = await startSite({ pipelines });
    const { id } = await site.engine.run("plain");
    const page = await open(site, `/runs/${id}`);
    await page.getByText("Rerun…").click();
    const point = await aimAt(button(page, "Start the rerun"));
    await delayReplies(page, 600);
    await clickTwice(page, point, delay);
    await shows(page.locator(".crumbs"), "rerun of");
    expect((await site.engine.listRuns()).map(({ rerun_of }) => rerun_of)).toEqual([id, null]);
  });

  test.each([200, 500])("two clicks on a row of the list, %i ms apart, only open the approval", async (delay) => {
    const site = await startSite({ pipelines });
    const runs = [];
    for (let count = 0; count < 5; count++) runs.push(await site.startWaiting("two"));
    const page = await open(site, `/approvals/${runs[0]?.token}`);
    const point = await centreOf(button(page, "Approve"));
    await page.goto(`${site.ui}/approvals`);
    const posts = watchPosts(site);
    await clickTwice(page, point, delay);
    await shows(page.locator(".question"), "The first question");
    await sleep(300);
    expect(posts).toEqual([]);
    expect(await aimAt(button(page, "Approve"))).toEqual(point);
  });

  test("a page that Back or Forward brings up holds its buttons", async () => {
    const site = await startSite({ pipelines });
    const { id, token } = await site.startWaiting("two");
    const page = await open(site, "/approvals");
    await page.goto(`${site.ui}/approvals/${token}`);
    const { x, y } = await aimAt(button(page, "Approve"));
    await page.goto(`${site.ui}/runs`);
    for (const travel of [() => page.goBack(), () => page.goBack().then(() => page.goForward())]) {
      await travel();
      await page.mouse.click(x, y);
      await sleep(300);
      expect(await answers(site, id)).toEqual([]);
    }
    await press(page, "Approve");
    await shows(page.locator(".approval h2"), "Approved");
  });

  test.each([
    ["Cancel…", "Cancel the run", async (site: Site) => `/runs/${(await site.startWaiting("two")).id}`],
    ["Rerun…", "Start the rerun", async (site: Site) => `/runs/${(await site.engine.run("plain")).id}`],
    ["Run now…", "Start the run", async () => "/pipelines/plain"],
  ])("%s holds its button each time that it opens", async (menu, name, pathOf) => {
    const site = await startSite({ pipelines });
    const page = await open(site, await pathOf(site));
    const posts = watchPosts(site);
    const summary = await aimAt(page.getByText(menu));
    await page.getByText(menu).click();
    const { x, y } = await aimAt(button(page, name));
    await page.getByText(menu).click();
    await button(page, name).waitFor({ state: "hidden" });
    await sleep(200);
    await page.mouse.click(summary.x, summary.y);
    await page.mouse.click(x, y);
    await sleep(300);
    expect(posts).toEqual([]);
    await Promise.all([page.waitForEvent("load"), press(page, name)]);
    expect(posts).toHaveLength(1);
  });

  test("feedback takes no click as its page loads", async () => {
    const site = await startSite({ pipelines });
    const { id } = await site.engine.run("plain");
    const page = await open(site, `/runs/${id}`);
    const { x, y } = await aimAt(button(page.locator("#feedback"), "Incorrect"));
    await page.reload();
    await page.mouse.click(x, y);
    await sleep(300);
    expect(await site.engine.getFeedback(id)).toEqual([]);
  });

  test("Enter, kept down, approves one approval and starts one rerun", async () => {
    const site = await startSite({ pipelines });
    const { id } = await site.startWaiting("two");
    const page = await open(site, `/runs/${id}`);
    async function keepEnterDownOn(name: string) {
      await aimAt(button(page, name));
      await button(page, name).focus();
      for (const end = Date.now() + 2000; Date.now() < end; await sleep(30)) await page.keyboard.down("Enter");
      await page.keyboard.up("Enter");
    }
    await delayReplies(page, 200);
    expect(await answersAfter(site, id, page, () => keepEnterDownOn("Approve"))).toEqual(["first approve"]);
    expect(await page.getByRole("alert").count()).toBe(0);
    await site.engine.cancel(id);
    await page.goto(`${site.ui}/runs/${id}`);
    await page.getByText("Rerun…").click();
    await keepEnterDownOn("Start the rerun");
    await shows(page.locator(".crumbs"), "rerun of");
    expect(await site.engine.listRuns()).toHaveLength(2);
  });
});

describe.skipIf(!chromiumProgram)("on a page that redraws itself", () => {
  test("a button that another person's vote moves takes no click or key at first", async () => {
    const site = await startSite({ pipelines });
    const { id, token } = await site.startWaiting("quorum");
    const page = await openPage(site, "operator");
    await page.goto(`${site.ui}/runs/${id}`);
    const { x, y } = await aimAt(button(page, "Approve"));
    await button(page, "Approve").focus();
    const redrawn = page.evaluate(`new Promise((resolve) => {
      const card = document.querySelector(".approval");
      new MutationObserver(() => card.textContent.includes("1 of the 2") && resolve()).observe(card, { childList: true, subtree: true });
    })`);
    await site.engine.signal(token, { value: { decision: "approve" }, user: "on-call", via: "cli" });
    await redrawn;
    await Promise.all([page.mouse.click(x, y + 19), page.keyboard.press("Enter")]);
    await sleep(300);
    expect(await answers(site, id)).toEqual(["first approve"]);
    await press(page, "Approve");
    await shows(page.locator("#standing h2"), "Completed");
  });

  test("the focus on Approve does not become Reject when the same user votes elsewhere", async () => {
    const site = await startSite({ pipelines });
    const { id, token } = await site.startWaiting("quorum");
    const page = await openPage(site, "operator");
    await page.goto(`${site.ui}/runs/${id}`);
    await button(page, "Approve").focus();
    await site.engine.signal(token, { value: { decision: "approve" }, user: "operator", via: "cli" });
    await shows(page.locator(".approval"), "1 of the 2");
    await aimAt(button(page, "Reject"));
    await page.keyboard.press("Enter");
    await sleep(300);
    expect(await answers(site, id)).toEqual(["first approve"]);
  });

  test("a redraw that moves nothing holds nothing", async () => {
    const watch = { name: "watch", executor: "agent", executor_config: { hold: true } };
    const steps = [{ parallel: { name: "both", steps: [ask("first"), watch] } }];
    const site = await startSite({ pipelines: [{ name: "busy", steps }] });
    const { id } = await site.engine.start("busy");
    const { context } = await vi.waitUntil(() => [...site.agent.held.values()][0], 30_000);
    const page = await openPage(site, "operator");
    await page.goto(`${site.ui}/runs/${id}`);
    const { x, y } = await aimAt(button(page, "Reject"));
    context.logger.info("Still watching");
    await page.getByText("Still watching").first().waitFor({ state: "attached" });
    expect(await answersAfter(site, id, page, () => page.mouse.click(x, y))).toEqual(["both/first reject"]);
  });

  test("the second click of a pair never counts, however slow", async () => {
    const site = await startSite({ pipelines });
    const { id } = await site.startWaiting("two");
    const page = await openPage(site, "operator");
    await page.goto(`${site.ui}/runs/${id}`);
    await press(page, "Approve");
    await shows(page.locator(".question"), "The second question");
    const { x, y } = await aimAt(button(page, "Approve"));
    await page.mouse.move(x, y);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await sleep(300);
    expect(await answers(site, id)).toEqual(["first approve"]);
  });
});
