import { createHash, createPublicKey, randomUUID, verify } from "node:crypto";
import { join } from "node:path";
import { tempDirectory } from "../src/index.js";
import { readRecording, startFrameServer } from "./frame-server.js";

export const FIXTURES = new URL("../fixtures/openclaw/", import.meta.url);
export const SHARED_TOKEN = "throwaway-shared-token";
const AGENT_PARAMS = ["agentId", "sessionKey", "message", "idempotencyKey", "model", "thinking", "timeout"];

/** Settings whose folders are the test's own. */
export function settingsFor(server, settings = {}) {
  const folder = tempDirectory();
  const folders = { state_dir: join(folder, "state"), identity_dir: join(folder, "identity") };
  return { url: server.url, token: SHARED_TOKEN, ...folders, ...settings };
}

const refusalsOf = (name) =>
  readRecording(new URL(name, FIXTURES)).flatMap((entries) => entries.flatMap(({ frame }) => frame.error ?? []));
const REFUSALS = refusalsOf("connect-errors.jsonl");

/**
 * Checks signatures, tokens, scopes and parameters as the recordings show OpenClaw does. `methods` holds a handler for
 * each method; by default an agent answers with its prompt.
 */
export async function startOpenClaw(methods = {}, { protocol = 4, devices = new Map() } = {}) {
  const handlers = {
    agent: ({ accept, answer, params }) => {
      accept();
      answer(params.message);
    },
    "chat.history": ({ reply }) => reply({ messages: [] }),
    "chat.abort": ({ reply }) => reply({ ok: true, aborted: true }),
    "agent.wait": () => {},
    ...methods,
  };
  const server = await startFrameServer(({ ws, send }) => {
    const challenge = { nonce: randomUUID(), ts: Date.now() };
    let scopes: string[] = [];
    send({ type: "event", event: "connect.challenge", payload: challenge });
    return ({ id, method, params }) => {
      const reply = (payload) => send({ type: "res", id, ok: true, payload });
      const refuse = (error) => send({ type: "res", id, ok: false, error });
      if (method === "connect") {
        const fault = findFault(params, challenge, devices);
        if (fault) {
          refuse(REFUSALS.find(({ message, details }) => (details?.code ?? message).includes(fault)));
          return ws.close(1008);
        }
        ({ scopes } = params);
        const known = devices.get(params.device.id);
        // Wider scopes come with a new token, and the old one stops working.
        const device = covers(known, scopes) ? known : { token: randomUUID(), scopes };
        devices.set(params.device.id, device);
        const auth = { scopes, deviceToken: device.token };
        return reply({ protocol, server: { version: "0.fake" }, features: { methods: Object.keys(handlers) }, auth });
      }
      const unknown = method === "agent" && Object.keys(params).find((key) => !AGENT_PARAMS.includes(key));
      if (unknown || !handlers[method] || scopes.length === 0 || (params.model && !scopes.includes("operator.admin"))) {
        return refuse({ code: "INVALID_REQUEST", message: `bad ${method} request` });
      }
      const runId = params.idempotencyKey;
      const accept = () => reply({ runId, status: "accepted", acceptedAt: Date.now() });
      const answer = (summary, meta = {}) => {
        const payloads = [{ text: JSON.stringify({ confidence: 0.9, summary }) }];
        reply({ runId, status: "ok", result: { payloads, meta } });
      };
      const emit = (stream, data, run = runId) =>
        send({ type: "event", event: "agent", payload: { runId: run, stream, data } });
      return handlers[method]({ ws, id, params, send, reply, refuse, accept, answer, emit });
    };
  });
  return Object.assign(server, { devices });
}

const covers = (device, scopes) => scopes.every((scope) => device?.scopes.includes(scope));

function findFault({ client, role, scopes, auth, device }, challenge, devices) {
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: device.publicKey } });
  const fields = [device.id, client.id, client.mode, role, scopes, device.signedAt, auth.token, device.nonce];
  const signed = Buffer.from(`v3|${fields.join("|")}|${client.platform}|`);
  if (!["cli", "gateway-client"].includes(client.id) || client.mode !== "cli") return "/client/id";
  if (device.id !== createHash("sha256").update(device.publicKey, "base64url").digest("hex")) return "ID_MISMATCH";
  if (device.nonce !== challenge.nonce) return "NONCE_MISMATCH";
  if (!verify(null, signed, key, Buffer.from(device.signature, "base64url"))) return "SIGNATURE_INVALID";
  if (auth.token === SHARED_TOKEN) return undefined;
  if (auth.token !== devices.get(device.id)?.token) return "AUTH_TOKEN_MISMATCH";
  return covers(devices.get(device.id), scopes) ? undefined : "AUTH_SCOPE_MISMATCH";
}
