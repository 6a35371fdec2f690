import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { join } from "node:path";
import { findProgram, startHttpServer, tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished } from "vitest";
import { tinyModel } from "./tiny-model.js";

const FOLDER = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "stepgate-interop", "llama");
const KEY = "interop-key-0123456789";

export const LLAMA_SERVER = findProgram(
  "llama-server",
  `micromamba create -y -p ${FOLDER} -c conda-forge 'llama.cpp=*=cpu*'`,
  [join(FOLDER, "bin")],
);

/** Shows tools, calls and results, in the form that llama-server knows from Qwen. */
const TEMPLATE = `
{%- if tools %}<|im_start|>system
<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools><|im_end|>
{% endif %}
{%- for message in messages %}<|im_start|>{{ message.role }}
{{ message.content or "" }}
{%- for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}
{%- if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

/**
 * The real server on loopback, until the test ends. `steer` gives fields to add to a request on its way there, such
 * as a grammar, which is the only way to make an untrained model say something.
 */
export async function startLlamaServer({ context = 16_384, favourites = ["</s>"], steer = (_) => ({}) } = {}) {
  const directory = tempDirectory({ "tiny.gguf": tinyModel(favourites), "chat.jinja": TEMPLATE });
  const probe = await startHttpServer();
  await new Promise((done) => probe.server.close(done));
  const { url } = probe;
  const flags = `-m tiny.gguf --jinja --chat-template-file chat.jinja --host 127.0.0.1 --port ${new URL(url).port} -c ${context} -np 1 -t 1 --temp 0 --slots --offline --api-key ${KEY}`;
  const child = spawn(LLAMA_SERVER, flags.split(" "), {
    cwd: directory,
    env: { HOME: directory },
    stdio: ["ignore", "ignore", "pipe"],
  });
  let log = "";
  child.stderr.on("data", (data) => (log += data));
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  const headers = { authorization: `Bearer ${KEY}` };
  const call = async (path: string, body?: object) =>
    (await fetch(url + path, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) })).json();
  const isUp = expect.poll(() => call("/health")).toEqual({ status: "ok" });
  await Promise.race([isUp, exited.then(() => Promise.reject(new Error(`llama-server ended:\n${log}`)))]);

  const relay = await startHttpServer(async ({ url: path, body: sent }, response) => {
    const body = JSON.parse(sent);
    const reply = await fetch(url + path, {
      method: "POST",
      headers,
      body: JSON.stringify({ ...body, ...steer(body) }),
    });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") }).end(await reply.text());
  });
  const provider = (protocol: string, base = url) => ({
    protocol,
    base_url: `${base}/v1`,
    api_key: KEY,
    max_retries: 0,
  });
  return { call, provider, steered: (protocol: string) => provider(protocol, relay.url), requests: relay.requests };
}
