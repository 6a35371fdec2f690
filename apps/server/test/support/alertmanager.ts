import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import { onTestFinished, vi } from "vitest";

/** Undefined where it is not installed: use it with `test.skipIf(!alertmanagerProgram)`. */
export const alertmanagerProgram = findProgram("prometheus-alertmanager", "apt-get install prometheus-alertmanager");

export interface Alert {
  labels: Record<string, string>;
  annotations?: Record<string, string>;
}

/** A real Alertmanager on loopback, with clustering off, that sends each alert to the URL. It stops with the test. */
export async function startAlertmanager(webhookUrl: string, token: string) {
  const receiver = { url: webhookUrl, send_resolved: true, http_config: { authorization: { credentials: token } } };
  const directory = tempDirectory({
    "alertmanager.yml": JSON.stringify({
      route: { receiver: "stepgate", group_by: ["alertname"], group_wait: "0s", group_interval: "1s" },
      receivers: [{ name: "stepgate", webhook_configs: [receiver] }],
    }),
  });
  const address = `127.0.0.1:${await freePort()}`;
  const child = spawn(
    alertmanagerProgram as string,
    [
      `--config.file=${join(directory, "alertmanager.yml")}`,
      `--storage.path=${join(directory, "data")}`,
      `--web.listen-address=${address}`,
      "--cluster.listen-address=",
    ],
    { stdio: ["ignore", "ignore", "pipe"], env: {} },
  );
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  await vi.waitFor(
    async () => {
      if (!log.includes("Listening on")) throw new Error(`Alertmanager has not started:\n${log}`);
    },
    { timeout: 30_000 },
  );

  const startsAt = new Date(Date.now() - 60_000).toISOString();
  async function post(alerts: Alert[], endsAt?: string): Promise<void> {
    const response = await fetch(`http://${address}/api/v2/alerts`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(alerts.map((alert) => ({ ...alert, startsAt, endsAt }))),
    });
    if (!response.ok) throw new Error(`Alertmanager refused the alerts: ${await response.text()}`);
  }
  return {
    fire: (...alerts: Alert[]) => post(alerts),
    resolve: (...alerts: Alert[]) => post(alerts, new Date().toISOString()),
  };
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
