import type { Page } from "playwright-core";
import { afterEach, describe, expect, test, vi } from "vitest";
import { chromiumProgram, openPage, press, shows } from "./support/browser.js";
import { type Site, startSite, wordsOf } from "./support/site.js";

const QUICK = { name: "quick", steps: [{ name: "never", executor: "agent", when: "false" }] };
const ASK = { name: "ask", steps: [{ name: "ask", executor: "human" }] };
const pipelines = [QUICK, ASK];

afterEach(() => vi.useRealTimers());

async function runAt(site: Site, time: string, event = {}) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
  const { id } = await site.engine.run("quick", event);
  vi.useRealTimers();
  return id;
}

const idsIn = (markup: string) => [...markup.matchAll(/<li id="run-([^"]+)"/g)].map(([, id]) => id as string);
const idsOn = async (page: Page) => idsIn(await page.content());
const follow = (page: Page, name: string) =>
  Promise.all([page.waitForEvent("load"), page.getByRole("link", { name, exact: true }).first().click()]);
const search = (page: Page) => Promise.all([page.waitForEvent("load"), press(page, "Search")]);
/** What coming back to the tab does, and the timer every five seconds. */
const refresh = (page: Page) => page.evaluate(`document.dispatchEvent(new Event("visibilitychange"))`);

describe.skipIf(!chromiumProgram)("in a browser", () => {
  test("one service's run of one night is found among 10,000, by the reader's own clock", async () => {
    const site = await startSite({ pipelines });
    const labels = { zone: "b", rack: "7", owner: "ledger", service: "billing" };
    const event = { summary: "Invoices are late", severity: "critical", labels };
    await runAt(site, "2025-03-03T07:30:00Z", event);
    const wanted = await runAt(site, "2025-03-04T07:30:00Z", event);
    await runAt(site, "2025-03-04T07:31:00Z", { ...event, labels: { service: "billing-export" } });
    await runAt(site, "2025-03-04T15:00:00Z", event);
    for (let batch = 0; batch < 20; batch++) {
      const events = Array.from({ length: 500 }, (_, index) => ({ labels: { service: `service-${index % 40}` } }));
      await Promise.all(events.map((other) => site.engine.run("quick", other)));
    }

    const page = await openPage(site, "auditor", { timezoneId: "America/New_York", locale: "en-GB" });
    await page.goto(`${site.ui}/runs`);
    await page.getByLabel("Text").fill("invoices ARE");
    await search(page);
    expect(await idsOn(page)).toHaveLength(4);
    await follow(page, "service=billing");
    expect(await idsOn(page)).toHaveLength(3);
    await page.getByLabel("And label").fill("zone=b");
    await page.getByLabel("Since").fill("last night");
    await page.getByLabel("Until").fill("2025-03-04 6:00");
    await search(page);
    await shows(page.getByRole("alert"), 'Since cannot be "last night"');
    await page.getByLabel("Since").fill("2025-03-04 02:00");
    await search(page);
    expect(await idsOn(page)).toEqual([wanted]);
    await shows(
      page.locator("#results"),
      "critical quick testing service=billing zone=b rack=7 +1 4 Mar 2025, 02:30:00",
    );

    const colleague = await openPage(site, "auditor", { timezoneId: "Asia/Tokyo" });
    await colleague.goto(page.url());
    expect(await idsOn(colleague)).toEqual([wanted]);
    await shows(colleague.locator("#time-hint"), "America/New_York");

    await follow(page, "Invoices are late");
    await shows(page.locator("#heading"), "(4 Mar 2025, 02:30)");
    expect(await page.locator("main").textContent()).not.toContain("UTC");
    await follow(page, "ledger");
    expect(await idsOn(page)).toHaveLength(3);
  }, 180_000);

  test.each(["", "?status=waiting"])("paging /runs%s repeats and skips none while runs come and end", async (query) => {
    const site = await startSite({ pipelines });
    const startSome = (length: number) => Promise.all(Array.from({ length }, () => site.startWaiting("ask", {})));
    await startSome(120);
    const all = (await site.engine.listRuns({ limit: 200 })).map(({ id }) => id);
    const page = await openPage(site, "auditor");
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.goto(`${site.ui}/runs${query}`);
    const seen: string[] = [];
    const goneUnseen: string[] = [];
    for (let number = 1; number <= 3; number++) {
      const shown = await idsOn(page);
      seen.push(...shown);
      const ahead = all.at(-number) as string;
      if (query && number < 3) goneUnseen.push(ahead);
      await Promise.all([startSome(7), ...[...shown.slice(0, 4), ahead].map((id) => site.engine.cancel(id))]);
      if (number > 1) expect(await page.locator("main").getAttribute("data-live")).toBe("");
      if (number < 3) await follow(page, "Older");
    }
    expect(await page.locator("[rel=next]").count()).toBe(0);
    expect(seen).toEqual(all.filter((id) => !goneUnseen.includes(id)));
  });

  test("the first page takes in new runs, and leaves the form as it is being filled in", async () => {
    const site = await startSite({ pipelines });
    const page = await openPage(site, "auditor", { timezoneId: "Europe/Berlin" });
    await page.goto(`${site.ui}/runs`);
    await page.getByLabel("Status").selectOption("completed");
    await page.getByLabel("Since").fill("2025-01");
    await site.engine.run("quick", { summary: "Just in" });
    await refresh(page);
    await shows(page.locator("#results"), "Just in");
    await page.keyboard.type("-01");
    await search(page);
    expect(page.url()).toMatch(/since=2025-01-01&.*status=completed&.*tz=Europe%2FBerlin/);
  });
});

test("a day and a time are read in the link's zone, also when its clocks change", async () => {
  const site = await startSite({ pipelines });
  const times = ["25T21:59", "25T22:00", "26T00:30", "26T01:30", "26T22:59", "26T23:00"];
  const ids: string[] = [];
  for (const time of times) ids.push(await runAt(site, `2025-10-${time}:00Z`));
  const viewer = await site.signIn("auditor");
  const found = async (since: string, until: string, tz = "Europe/Berlin") =>
    idsIn(await viewer.read(`/runs?${new URLSearchParams({ since, until, tz })}`))
      .map((id) => times[ids.indexOf(id)])
      .reverse();
  expect(await found("2025-10-26", "2025-10-26")).toEqual(times.slice(1, 5));
  expect(await found("2025-10-26 02:15", "2025-10-26T02:45")).toEqual(times.slice(2, 4));
  expect(await found("2025-10-26", "2025-10-26", "")).toEqual(times.slice(2));
  expect(await found("2025-10-27 04:30", "1h", "Asia/Kolkata")).toEqual(times.slice(5));
  expect(await found("2025-10-26T23:00Z", "")).toEqual(times.slice(5));
  expect(await found("12h", "")).toEqual([]);
});

test("a label is read as in Run now, unless a run has it as it is written", async () => {
  const site = await startSite({ pipelines });
  const plain = await site.engine.run("quick", { labels: { service: "svc7" } });
  const quoted = await site.engine.run("quick", { labels: { service: '"db"' } });
  const admin = await site.signIn("operator");
  const find = async (label: string) => idsIn(await admin.read(`/runs?${new URLSearchParams({ label })}`));
  for (const label of ['service="svc7"', "service = svc7"]) expect(await find(label)).toEqual([plain.id]);
  expect(await find('service="db"')).toEqual([quoted.id]);
  expect(wordsOf(await admin.read("/audit?actor=Operator"))).toContain("Did you mean operator");
});

test("a bad search keeps the form, and a page past the end says that it is one", async () => {
  const site = await startSite({ pipelines });
  const { id } = await site.engine.run("quick");
  const viewer = await site.signIn("auditor");
  for (const [query, status, words] of [
    ["label=checkout", 400, "service=checkout"],
    ["until=2025-02-30", 400, 'Until cannot be "2025-02-30"'],
    ["since=2025-02-03+25:00", 400, "Since cannot be"],
    ["since=2025-02-03&tz=Mars", 400, 'The time zone "Mars" is unknown'],
    ["since=1h&until=2h", 400, "Swap them"],
    ["stage=live", 400, '"stage" must be one of'],
    ["cursor=gone", 404, "first page"],
  ] as const) {
    const reply = await viewer.get(`/runs?q=typed&${query}`);
    const markup = await reply.text();
    expect([reply.status, wordsOf(markup)]).toEqual([status, expect.stringContaining(words)]);
    expect(markup).toContain('name="q" value="typed"');
    expect(markup).not.toContain("No run matches");
  }
  for (const query of ["page=9", `cursor=${id}`])
    expect(wordsOf(await viewer.read(`/runs?${query}`))).toContain("past the end of the list. Go to its first page");
});
