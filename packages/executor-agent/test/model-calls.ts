import { type ModelServerOptions, type Script, startModelServer } from "@stepgate/test-support/fakes/model-server";
import { callModel } from "../src/models/call-model.js";
import { resolveProvider } from "../src/models/providers.js";

export const LOOK = { calls: [["look", { path: "a" }]] };
const TOOLS = [
  { name: "look", description: "Looks.", jsonSchema: { type: "object", properties: { path: { type: "string" } } } },
];
const logger = { debug() {}, info() {}, warn() {}, error() {} };

/** A history that grows by model calls alone, with no loop around them. Each answer goes through JSON, as when stored. */
export function talkTo(provider: object, model = "big", history = [{ kind: "user", text: "Do it." }]) {
  const usages = [];
  const ask = async (change = {}, outputs = [{ text: "Seen." }]) => {
    const signal = new AbortController().signal;
    const request = {
      system: "Help.",
      history,
      tools: TOOLS,
      signal,
      logger,
      onUsage: (usage) => usages.push(usage),
      ...change,
    };
    const answer = await callModel(resolveProvider({ providers: { main: provider } }, "main"), model, request);
    history.push({
      kind: "answer",
      model: `main/${model}`,
      answer: JSON.parse(JSON.stringify(answer)),
      outputs: answer.calls.length > 0 ? outputs : [],
    });
    return answer;
  };
  return { ask, history, usages };
}

export async function talk(protocol: string, model: string, script: Script, options: ModelServerOptions = {}) {
  const server = await startModelServer(script, options);
  return { ...server, ...talkTo(server.provider(protocol), model) };
}
