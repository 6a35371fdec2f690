import { tempDirectory } from "@stepgate/test-support";
import { KEY, startModelServer } from "@stepgate/test-support/fakes/model-server";
import { project } from "./harness.js";

export const env = { MODEL_KEY: KEY };
export const CAREFUL = { "agents/careful.yaml": "name: careful\ntool_approval: {otherwise: ask}" };

export async function chatProject(script, files = {}, more = {}) {
  const model = await startModelServer(script);
  const providers = { main: { ...model.provider("openai_chat"), api_key: "${MODEL_KEY}" } };
  const config = JSON.stringify({ executors: { agent: { providers, default_model: "main/big" } }, ...more });
  return { ...project({ "config.yaml": config, "api/.keep": "", ...files }), seen: model.seen };
}

/** A server that hosts conversations, and a client's folder, with no config, that it maps to another. */
export async function chatServer(script, files = {}) {
  const [folder, mapped] = [tempDirectory(), tempDirectory()];
  const site = await chatProject(script, files, {
    conversations: { serve: true },
    auth: { users: ["admin", "approver"].map((role) => ({ name: `the-${role}`, role, token: `${role}-secret` })) },
    client: { path_mappings: [{ client: folder, server: mapped }] },
  });
  async function serve(port = 0) {
    const server = site.start(`serve --port ${port}`, { env });
    await server.shows("listening on");
    return { ...server, url: /http:\S+/.exec(server.seen.stdout)[0] };
  }
  const server = await serve();
  const client = { cwd: folder, env: { STEPGATE_TOKEN: "admin-secret" } };
  return { ...site, server, serve, client, mapped };
}
