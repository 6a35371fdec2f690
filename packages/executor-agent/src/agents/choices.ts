import { StepgateError } from "@stepgate/core";
import { TOOL_NAMES, type WorkspaceOptions } from "@stepgate/environments";
import {
  MODEL_FORM,
  MODEL_PATTERN,
  type ModelName,
  readModel,
  showModel,
  type WrittenModel,
} from "../models/model-name.js";
import { findProvider } from "../models/providers.js";
import { type AgentSettings, SECTION } from "../settings.js";
import type { Agent } from "./agent-file.js";

/** The model to ask first, and then its fallbacks. */
export function chooseModels(
  agent: Agent,
  settings: AgentSettings,
  chosen?: WrittenModel,
): [ModelName, ...ModelName[]] {
  const written = chosen ?? agent.model ?? settings.default_model;
  if (written === undefined) {
    const message = `The agent "${agent.name}" has no model. Name one as provider/model, or set ${SECTION}.default_model in config.yaml.`;
    throw new StepgateError(message, { code: "not_configured" });
  }
  if (!MODEL_PATTERN.test(showModel(written))) throw new StepgateError(MODEL_FORM, { code: "bad_config" });
  const first = readModel(written);
  findProvider(settings, first.provider);
  return [first, ...agent.model_fallbacks.filter((model) => showModel(model) !== showModel(first)).map(readModel)];
}

/** Holds the options to what the agent's file allows. Their own `allowed` counts only if the file lists no environments. */
export function workspaceOptionsFor(agent: Agent, options: WorkspaceOptions): WorkspaceOptions {
  const allowed = agent.environments ?? options.allowed ?? "all";
  const { default_environment: preferred } = agent;
  const isAvailable = [allowed, options.environments ?? "all"].every(
    (ids) => ids === "all" || ids.includes(`${preferred}`),
  );
  return {
    ...options,
    allowed,
    environment: options.environment ?? (isAvailable ? preferred : undefined),
    tools: agent.tools.filter((name) => TOOL_NAMES.includes(name)),
  };
}
