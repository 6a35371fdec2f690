import { expect, test } from "vitest";
import { CANCELLING, refusal, start } from "./helpers.js";
import { sentry } from "./senders.js";

const signed = (kind, action, data) => sentry.sign({ action, data }, { kind });
const issue = (action, id = "7") => signed("issue", action, { issue: { id } });
const metric = (action) =>
  signed("metric_alert", action, {
    description_title: "Too many errors",
    metric_alert: { id: "7", projects: ["shop"], alert_rule: { name: "Errors" } },
  });
const alert = signed("event_alert", "triggered", { event: { issue_id: 7, project: 2 }, triggered_rule: "New" });

test("an issue and a metric alert have their fields", async () => {
  const { event } = await start(sentry.entry());
  expect(await event(sentry.sign())).toMatchObject({
    summary: "TypeError",
    severity: "error",
    labels: { event: "issue.created", issue: "7", project: "shop", project_id: "2" },
    metadata: sentry.payload,
  });
  expect(await event(metric("critical"))).toMatchObject({
    summary: "Too many errors",
    severity: "critical",
    labels: { event: "metric_alert.critical", project: "shop", rule: "Errors" },
  });
});

test("resolving an issue cancels the run of its alert, and a metric alert of that number does not", async () => {
  const { statuses } = await start(sentry.entry(), CANCELLING);
  expect(
    await statuses(alert, issue("created"), metric("resolved"), issue("resolved", "8"), issue("resolved")),
  ).toEqual(["accepted", "deduplicated", "ignored", "ignored", "cancelled"]);
});

test("a metric alert's resolution cancels its run", async () => {
  const { statuses } = await start(sentry.entry(), CANCELLING);
  expect(await statuses(metric("warning"), metric("resolved"))).toEqual(["accepted", "cancelled"]);
});

test("comments and assignments are no duplicates of their issue", async () => {
  const { statuses } = await start(sentry.entry(), CANCELLING);
  const comment = (comment_id) => signed("comment", "created", { comment_id, issue_id: 7 });
  expect(await statuses(issue("created"), issue("assigned"), comment(1), comment(2))).toEqual(
    Array(4).fill("accepted"),
  );
});

test("the unsigned resource header cannot make a comment an issue, or an installation an event", async () => {
  const { receive, statuses } = await start(sentry.entry());
  await expect(receive(signed("issue", "created", { comment_id: 1, issue_id: 7 }))).rejects.toMatchObject(
    refusal("bad_event", "data.issue"),
  );
  expect(await statuses(signed("other", "created", { installation: {} }))).toEqual(["ignored"]);
});
