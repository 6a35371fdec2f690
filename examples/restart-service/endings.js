// The ways in which a run can end. `before` breaks the service, and `during` plays the people and the monitoring.
import { setTimeout as sleep } from "node:timers/promises";

const crash = ({ checkout }) => checkout.crash();

export const ENDINGS = {
  healthy: {
    story: "A script finds out why, ana is asked, and the service is restarted and verified.",
    status: "completed",
    before: crash,
    async during({ approve, checkout, resolveAlert }) {
      await approve();
      await checkout.becomes("up");
      await resolveAlert();
    },
  },
  clears: {
    story: "It comes back during the wait, so its alert is resolved and nobody is asked.",
    status: "cancelled",
    settleSeconds: 120,
    before: crash,
    async during({ reach, checkout, resolveAlert }) {
      await reach("settle");
      checkout.restart();
      await checkout.becomes("up");
      await resolveAlert();
    },
  },
  "rolled-back": {
    story: "Its new release cannot start, so a restart does not help. After 15 s it is rolled back.",
    status: "failed",
    before: ({ checkout }) => checkout.deployBrokenRelease(),
    during: ({ approve }) => approve(),
  },
  rejected: {
    story: "The restart is rejected, so the service is left alone.",
    status: "escalated",
    before: crash,
    during: ({ reject }) => reject(),
  },
  cancelled: {
    story: "The run is cancelled after the restart, and still rolls back and reports.",
    status: "cancelled",
    before: ({ checkout }) => checkout.deployBrokenRelease(),
    async during({ approve, reach, engine }) {
      await approve();
      const { id } = await reach("verify");
      await engine.cancel(id, "The demo script cancelled it.");
    },
  },
  limit: {
    story: "Three runs have just restarted it, so the guard refuses a fourth restart.",
    status: "escalated",
    async before({ checkout, engine, approve }) {
      for (let count = 0; count < 3; count += 1) {
        await checkout.crash();
        const inputs = { service: "checkout", settle_seconds: 0 };
        await Promise.all([engine.run("restart-service", {}, { inputs }), approve()]);
      }
      await checkout.crash();
    },
    during: ({ approve }) => approve(),
  },
  freeze: {
    story: "A change freeze is in force, so the guard refuses the restart although it is approved.",
    status: "escalated",
    isFrozen: true,
    before: crash,
    during: ({ approve }) => approve(),
  },
  paused: {
    story: "Stepgate is paused for 5 s, so the approved restart waits until the pause is lifted.",
    status: "completed",
    before: crash,
    async during({ approve, question, engine }) {
      await question();
      await engine.pause({ reason: "Looking into it.", by: "the demo script" });
      await approve();
      await sleep(5000);
      await engine.unpause();
    },
  },
};
