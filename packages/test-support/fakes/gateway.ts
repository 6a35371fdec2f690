import { startFrameServer } from "./frame-server.js";

export const TOKEN = "throwaway-token";

/** Keeps the recorded rules: a token first, the key's prefix, and no reply to a request that comes during a run. */
export function startGateway(run = ({ message, answer }) => answer(message)) {
  return startFrameServer(({ ws, send }) => {
    let state = "new";
    send({ type: "event", event: "challenge", payload: { nonce: "n" } });
    return ({ id, method, params }) => {
      const reply = (payload) => send({ type: "res", id, ok: true, payload });
      const refuse = (message) => send({ type: "res", id, ok: false, error: { message } });
      if (state === "running") return undefined;
      if (method === "connect") {
        if (params.auth.token !== TOKEN) return refuse("invalid operator token");
        state = "ready";
        return reply({ protocol: 3 });
      }
      if (state === "new") return refuse("not authenticated");
      if (method !== "agent") return refuse(`unknown method: ${method}`);
      if (params.agentId !== "sre-triage") return refuse(`agent not found: ${params.agentId}`);
      if (!params.sessionKey.startsWith("agent:sre-triage:")) return refuse("sessionKey must start with …");
      state = "running";
      reply({ status: "accepted", runId: id });
      const finish = (texts, result = {}) => {
        state = "ready";
        const meta = { agentMeta: { model: "tiny", usage: { input_tokens: 7, output_tokens: 3 } }, ...result.meta };
        reply({ status: "ok", result: { payloads: texts.map((text) => ({ text })), ...result, meta } });
      };
      const answer = (summary, result) => finish([JSON.stringify({ confidence: 0.9, summary })], result);
      return run({ ws, message: params.message, reply, finish, answer });
    };
  });
}
