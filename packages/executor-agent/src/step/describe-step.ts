import type { Path, StepConfig, StepProblem } from "@stepgate/core";
import type { EnvironmentCatalog } from "@stepgate/environments";
import type { Agent } from "../agents/agent-file.js";
import type { AgentFiles } from "../agents/agent-files.js";
import { chooseModels } from "../agents/choices.js";
import { resolveProvider } from "../models/providers.js";
import type { AgentSettings } from "../settings.js";
import { messageOf, refusalOf } from "../wording.js";
import { type Approvers, findApprovalProblems } from "./approval-problems.js";
import { type AgentStep, SANDBOX } from "./step-config.js";

export function findStepProblems(
  { executor_config: config, prompt_template, timeout_seconds }: StepConfig<AgentStep>,
  agents: AgentFiles,
  settings: AgentSettings,
  catalog: EnvironmentCatalog,
  approvers: Approvers | undefined,
): StepProblem[] {
  const unknown = refusalOf(() => agents.get(config.agent));
  if (unknown) return [{ severity: "error", path: ["agent"], message: unknown }];
  const agent = agents.get(config.agent);
  const problems = [
    ...findLocationProblems(config, agent, catalog),
    ...findModelProblems(config, agent, settings),
    ...findApprovalProblems(agent, timeout_seconds, approvers),
  ];
  if (prompt_template.trim() === "") {
    problems.push({ severity: "error", path: [], message: "An agent step needs a prompt_template. Say what to do." });
  }
  return problems;
}

/** A step may narrow where its agent works, and never widen it. */
export function findLocationProblems(config: AgentStep, agent: Agent, catalog: EnvironmentCatalog): StepProblem[] {
  const allowed = agent.environments ?? [SANDBOX];
  const { environment, environments = "all" } = config;
  const named = environments === "all" ? [] : environments.map((id, at): [Path, string] => [["environments", at], id]);
  if (environment !== undefined) named.push([["environment"], environment]);

  const explain = (id: string): string | undefined => {
    if (allowed !== "all" && !allowed.includes(id)) {
      const has = agent.environments ? `only ${allowed.join(", ")}` : "only the sandbox, as it lists no environments";
      return `The agent "${agent.name}" may not use "${id}": it has ${has}. Add it to environments in ${agent.name}.yaml in agents_dir.`;
    }
    return environments === "all" || environments.includes(id)
      ? undefined
      : `"${id}" is not in this step's environments. Add it, or use one of: ${environments.join(", ")}.`;
  };
  const problems = named.flatMap(([path, id]): StepProblem[] => {
    const message = refusalOf(() => catalog.get(id)) ?? explain(id);
    return message ? [{ severity: "error", path, message }] : [];
  });
  if (!agent.environments && (agent.default_environment ?? SANDBOX) !== SANDBOX) {
    const message = `The agent "${agent.name}" lists no environments, so here it has only the sandbox, and not ${agent.default_environment}. List them in its file.`;
    problems.push({ severity: "warning", path: ["agent"], message });
  }
  return problems;
}

/** What a pipeline cannot help, such as a key that is unset on this machine, is only a warning. */
function findModelProblems(config: AgentStep, agent: Agent, settings: AgentSettings): StepProblem[] {
  const path = config.model ? ["model"] : [];
  try {
    const providers = new Set(chooseModels(agent, settings, config.model).map(({ provider }) => provider));
    return [...providers].flatMap((name): StepProblem[] => {
      const message = refusalOf(() => resolveProvider(settings, name));
      return message ? [{ severity: "warning", path, message }] : [];
    });
  } catch (error) {
    const isAuthors = settings.providers !== undefined && Object(error).code !== "env_unset";
    return [{ severity: isAuthors ? "error" : "warning", path, message: messageOf(error) }];
  }
}
