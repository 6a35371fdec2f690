import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openBackend } from "@stepgate/backend-postgres";
import { SILENT_LOGGER } from "@stepgate/core/host";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import { stepgate } from "@stepgate/test-support/harness/command";
import { INITDB, postgres, sql } from "@stepgate/test-support/harness/postgres";
import { expect, test } from "vitest";

const OPENSSL = findProgram("openssl", "apt-get install openssl");
const PASSWORD = "p@ss%41/word";

async function problemWith(url) {
  try {
    const { dispatcher, journal } = await openBackend({ url, sharesWork: true, logger: SILENT_LOGGER });
    await dispatcher.close().then(() => journal.close());
    return "none";
  } catch (error) {
    return error.message;
  }
}

test.skipIf(!INITDB || !OPENSSL)(
  "a plain user connects over TLS, and each mistake on the way names its fix",
  async () => {
    const server = await postgres();
    const admin = await server.createDatabase();
    const { port, pathname } = new URL(admin);
    const url = (query, { host = "127.0.0.1", password = encodeURIComponent(PASSWORD) } = {}) =>
      `postgresql://ops:${password}@${host}:${port}${pathname}?${query}`;
    await sql(
      admin,
      `CREATE ROLE ops LOGIN PASSWORD '${PASSWORD}'; GRANT CREATE ON DATABASE ${pathname.slice(1)} TO ops`,
    );
    expect(await problemWith(url("sslmode=verify-full"))).toContain("Turn on ssl");

    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test
    -addext subjectAltName=DNS:localhost -keyout server.key -out server.crt`;
    execFileSync(OPENSSL, request.split(/\s+/), { ...server.user, cwd: server.folder, stdio: "ignore" });
    const rules = "host all tester 127.0.0.1/32 trust\nhostssl all ops 127.0.0.1/32 scram-sha-256\n";
    writeFileSync(join(server.folder, "pg_hba.conf"), rules);
    await sql(admin, "ALTER SYSTEM SET ssl = on");
    await server.crash();
    await server.start();

    const host = "localhost";
    const trusting = (mode) => `sslmode=${mode}&sslrootcert=${join(server.folder, "server.crt")}`;
    for (const [mistaken, fix] of [
      [url(""), "Add sslmode=verify-full"],
      [url("sslmode=verify-full", { host }), "add sslrootcert="],
      [url("sslmode=require", { host }), "add sslrootcert="],
      [url("sslrootcert=system", { host }), "add sslrootcert="],
      [url(trusting("verify-full")), "use a host that"],
      [url("sslmode=verify-full&sslrootcert=missing.crt", { host }), "Check the file that sslrootcert"],
      [url(trusting("verify-full"), { host, password: "p%40ss%41%2Fword" }), "a % is written as %25"],
    ])
      expect(await problemWith(mistaken)).toContain(fix);
    expect(await problemWith(url(trusting("verify-full"), { host }))).toBe("none");

    const config = JSON.stringify({ database: { url: url(trusting("require"), { host }) } });
    const listed = await stepgate({ cwd: tempDirectory({ "config.yaml": config }) }, "runs", "list").ended;
    expect(listed).toMatchObject({ code: 0, stderr: "No runs were found.\n" });

    const system = JSON.stringify({ database: { url: url("sslrootcert=system", { host }) } });
    const env = { NODE_EXTRA_CA_CERTS: join(server.folder, "server.crt") };
    expect(await stepgate({ cwd: tempDirectory({ "config.yaml": system }), env }, "runs", "list").ended).toEqual(
      listed,
    );
  },
);
