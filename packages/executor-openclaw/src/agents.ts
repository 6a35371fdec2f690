import { lenient, type RpcSocket } from "@stepgate/agent-socket";
import type { AgentDetail, AgentSummary } from "@stepgate/core";
import { z } from "zod";
import { explainRequestRefusal } from "./refusals.js";

const agentSchema = z.looseObject({
  id: z.string(),
  model: lenient(z.looseObject({ primary: lenient(z.string()), fallbacks: lenient(z.array(z.string())) })),
});
const fileSchema = z.object({ file: z.object({ content: z.string() }) });

export async function listAgents(socket: RpcSocket, signal: AbortSignal): Promise<AgentSummary[]> {
  const agents = await readAgents(socket, signal);
  return agents.map(({ id, model }) => ({ name: id, model: model?.primary, model_fallbacks: model?.fallbacks }));
}

export async function getAgent(socket: RpcSocket, name: string, signal: AbortSignal): Promise<AgentDetail | undefined> {
  const agent = (await readAgents(socket, signal)).find(({ id }) => id === name);
  if (!agent) return undefined;
  const config = JSON.stringify(agent, null, 2);
  try {
    const reply = await socket.request("agents.files.get", { agentId: name, name: "SOUL.md" }, signal);
    if (!reply.ok) throw explainRequestRefusal(reply.error);
    return { soul: fileSchema.safeParse(reply.payload).data?.file.content ?? null, config };
  } catch (error) {
    if (signal.aborted) throw error;
    return { soul: null, config, errors: { soul: (error as Error).message } };
  }
}

async function readAgents(socket: RpcSocket, signal: AbortSignal): Promise<z.infer<typeof agentSchema>[]> {
  const reply = await socket.request("agents.list", {}, signal);
  if (!reply.ok) throw explainRequestRefusal(reply.error);
  return [reply.payload.agents].flat().flatMap((agent) => agentSchema.safeParse(agent).data ?? []);
}
