import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { NODE_PATH, OPENCLAW_PATH } from "./install.js";

export const SHARED_TOKEN = "throwaway-shared-token";

/** The installed OpenClaw, on a free loopback port, with a scratch folder as its home. */
export class RealGateway {
  /** What it has printed, for when it does not start. */
  output = "";
  #process: ChildProcess | undefined;

  private constructor(
    readonly url: string,
    readonly home: string,
  ) {}

  static async create(modelUrl: string): Promise<RealGateway> {
    const port = await freePort();
    const home = mkdtempSync(join(tmpdir(), "stepgate-interop-"));
    mkdirSync(join(home, "ws"));
    mkdirSync(join(home, ".openclaw"));
    writeFileSync(join(home, "ws/note.txt"), "hello from note\n");
    writeFileSync(join(home, ".openclaw/openclaw.json"), JSON.stringify(configFor(port, modelUrl)));
    return new RealGateway(`ws://127.0.0.1:${port}/rpc`, home);
  }

  start(): void {
    const switches = ["SKIP_CHANNELS", "DISABLE_BONJOUR", "NO_AUTO_UPDATE", "NO_RESPAWN", "OFFLINE"];
    const env = {
      HOME: this.home,
      PATH: `${dirname(NODE_PATH)}:/usr/bin:/bin`,
      DO_NOT_TRACK: "1",
      OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
      ...Object.fromEntries(switches.map((name) => [`OPENCLAW_${name}`, "1"])),
    };
    this.#process = spawn(NODE_PATH, [OPENCLAW_PATH, "gateway", "run"], { env, cwd: this.home });
    for (const stream of [this.#process.stdout, this.#process.stderr]) {
      stream?.on("data", (chunk: Buffer) => {
        this.output += chunk;
      });
    }
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Everything that would reach beyond loopback is off. */
function configFor(port: number, modelUrl: string): object {
  const off = { enabled: false };
  const models = [
    { id: "m1", name: "m1" },
    { id: "m2", name: "m2", reasoning: true },
  ];
  return {
    gateway: { mode: "local", bind: "loopback", port, controlUi: off, auth: { mode: "token", token: SHARED_TOKEN } },
    update: { checkOnStart: false },
    telemetry: off,
    discovery: { mdns: { mode: "off" } },
    plugins: off,
    browser: off,
    cron: off,
    skills: { workshop: { autonomous: { mode: "off" } } },
    tools: { allow: ["read"] },
    logging: { file: "~/gateway.log" },
    models: {
      mode: "replace",
      catalogRefresh: off,
      providers: { local: { baseUrl: modelUrl, apiKey: "unused", api: "openai-completions", models } },
    },
    agents: {
      entries: { main: {} },
      defaults: { model: { primary: "local/m1" }, workspace: "~/ws", skipBootstrap: true, heartbeat: { every: "0m" } },
    },
  };
}
