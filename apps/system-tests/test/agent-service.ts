import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { environmentKinds } from "@stepgate/environment-virtual";
import { EnvironmentCatalog } from "@stepgate/environments";
import { AgentExecutor } from "@stepgate/executor-agent";
import { tempDirectory } from "@stepgate/test-support";
import { startModelServer } from "@stepgate/test-support/fakes/model-server";
import { BACKENDS } from "./backends.js";
import { startService } from "./timed-service.js";

/** A call that leaves its name in `acts`. */
export const touch = (name, more) => ["bash", { command: `echo ${name} >> acts.log`, ...more }];
export const ASK = { tool_approval: { otherwise: "ask", timeout_seconds: 600 } };

/** A service whose pipeline `main` begins with an agent's step. `agent` may be changed before a restart. */
export async function startAgentService(script, given = {}) {
  const {
    agent = {},
    step = {},
    before = [],
    after = [],
    pipeline = {},
    pipelines = [],
    provider,
    hooks,
    tools,
    settings,
    directory: _,
    ...options
  } = given;
  const directory = tempDirectory();
  const model = await startModelServer(script);
  const create = () =>
    new AgentExecutor(
      { providers: { main: { ...model.provider("anthropic"), ...provider } }, default_model: "main/big", ...settings },
      {
        agents: [{ name: "default", environments: "all", ...agent }],
        catalog: new EnvironmentCatalog({ workspaceDirectory: given.directory ?? directory, kinds: environmentKinds }),
        hooks,
        tools,
      },
    );
  const steps = [...before, { name: "fix", executor: "agent", prompt_template: "Fix it.", ...step }, ...after];
  const service = await startService(
    await BACKENDS[0].createDatabase(),
    [{ name: "main", steps, ...pipeline }, ...pipelines],
    {
      executors: () => [create()],
      ...options,
    },
  );
  const log = join(directory, "acts.log");
  return Object.assign(service, {
    directory,
    seen: model.seen,
    acts: () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []),
    start: async (name = "main") => (await service.engine.start(name)).id,
    trace: async (id) =>
      (await service.engine.getRunLog(id)).filter(({ type }) => type === "trace").map(({ data }) => data),
    /** Waits until the step is parked on one approval, and answers it. */
    async answer(id, decision, comment) {
      const [wait] = await service.waits(1);
      await service.parked(id, "fix");
      await service.engine.signal(wait.token, { value: { decision, comment }, guest: "ana", via: "test" });
      return wait;
    },
  });
}
