import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import pg from "pg";
import { onTestFinished, vi } from "vitest";
import { findProgram, tempDirectory } from "../src/index.js";

export const PGBOUNCER = findProgram("pgbouncer", "apt-get install pgbouncer", ["/usr/sbin"]);

/** A PgBouncer with its default settings, in front of a database of the test's server. Gives the URL through it. */
export async function startPgBouncer({ user }, database, mode) {
  const url = new URL(database);
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const cwd = tempDirectory({
    "users.txt": `"${url.username}" ""\n`,
    "pgbouncer.ini": `[databases]\n* = host=127.0.0.1 port=${url.port}\n[pgbouncer]
listen_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = trust\nauth_file = users.txt
pool_mode = ${mode}\ndefault_pool_size = 60\n`,
  });
  chmodSync(cwd, 0o755);
  const child = spawn(PGBOUNCER, ["pgbouncer.ini"], { ...user, cwd, stdio: "ignore" });
  onTestFinished(() => child.kill("SIGKILL") && once(child, "exit"));
  url.port = port;
  await vi.waitFor(
    async () => {
      const client = new pg.Client(url.href);
      await client.connect();
      await client.end();
    },
    { timeout: 30_000 },
  );
  return url.href;
}
