import type { Wait } from "@stepgate/core";
import type { Actor, Engine } from "@stepgate/engine";
import { answer } from "../approvals/answer.js";
import { actorOf, answererOf, likelyActorOf } from "../who.js";
import type { Client, OpenWait } from "./client.js";

export function localClient(engine: Engine): Client {
  const { settings } = engine;
  const actor = (): Actor => likelyActorOf(settings);
  return {
    engine,
    getRun: engine.getRun,
    listRuns: engine.listRuns,
    getRunLog: engine.getRunLog,
    getRunPipeline: engine.getRunPipeline,
    getFeedback: engine.getFeedback,
    listPauses: engine.listPauses,
    listAudit: engine.listAudit,
    getInsights: async (filter) => (await import("@stepgate/reports")).getInsights(engine, filter),
    listWaits: async (run_id) => (await engine.listWaits({ run_id })).map(withId),
    listApprovals: async () => (await engine.listWaits({ approvals: true })).map(withId),
    getAutonomy: async (pipeline) => (await import("@stepgate/reports")).getAutonomy(engine, pipeline),
    getReadiness: async (pipeline) => (await import("@stepgate/reports")).getReadiness(engine, pipeline),

    checkMayAnswer: () => void answererOf(settings),
    answer: (token, decision, details) => answer(engine, token, decision, details),
    async cancel(id, reason, force) {
      const { cancelRun } = await import("@stepgate/server/internal");
      return cancelRun(engine, id, reason, force, actor());
    },
    resume: (id) => engine.resume(id, actor()),
    rerun: (id, fromStep) => engine.rerun(id, fromStep, actor()),
    startReplay: async (request) => (await import("@stepgate/reports")).startReplay(engine, { ...request, ...actor() }),
    getReplay: async (id) => (await import("@stepgate/reports")).getReplay(engine, id),
    listReplays: async (pipeline) => (await import("@stepgate/reports")).listReplays(engine, pipeline),
    pause: (request) => engine.pause({ ...request, ...actorOf(settings) }),
    unpause: (pipeline) => engine.unpause(pipeline, actor()),
    revokeAutonomy: async (pipeline, options) =>
      (await import("@stepgate/reports")).revokeAutonomy(engine, pipeline, { ...options, ...actor() }),
    giveFeedback: (id, feedback) => engine.giveFeedback(id, { ...feedback, ...answererOf(settings) }),
    removeFeedback: (id, step) => engine.removeFeedback(id, { step, ...answererOf(settings) }),
  };
}

function withId(wait: Wait): OpenWait {
  return { ...wait, id: wait.token };
}
