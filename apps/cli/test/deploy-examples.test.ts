import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createEngine } from "@stepgate/engine";
import { findProgram, tempDirectory } from "@stepgate/test-support";
import { parseYaml } from "@stepgate/yaml-file";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLOSING_SECONDS } from "../src/service/stop-signal.js";
import { BIN } from "./harness.js";

const ANALYZE = process.platform === "linux" ? findProgram("systemd-analyze", "apt-get install systemd") : undefined;
const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const DEPLOY = join(ROOT, "examples/deploy");
const read = (file) => readFileSync(join(DEPLOY, file), "utf8");
const yaml = (file) => parseYaml(read(file), file).value;
const variablesIn = (file) => [...read(file).matchAll(/\$\{(\w+)/g)].map(([, name]) => name).sort();
const secondsToStop = ({ server }) => server.shutdown_grace_seconds + CLOSING_SECONDS;

const containerfile = read("container/Containerfile");
const instruction = (name) => [...containerfile.matchAll(new RegExp(`^${name} (.*)`, "gm"))].at(-1)[1];

test.each(["container", "compose/config", "systemd"])("the config in %s has no problems", async (folder) => {
  const file = `${folder}/config.yaml`;
  const env = Object.fromEntries(variablesIn(file).map((name) => [name, `value-of-${name}`]));
  // Its own database is not on this machine. The tests below check that line.
  const text = read(file).replace(/url: .*/, 'url: "sqlite::memory:"');
  const config = join(tempDirectory({ "config.yaml": text }), "config.yaml");
  const engine = await createEngine({ config, env, executors: [] });
  onTestFinished(() => engine.close());
  expect(await engine.validate({ paths: [config] })).toEqual([]);
});

describe("the Containerfile", () => {
  test.each(["container", "compose/config"])("fits the config in %s", (folder) => {
    const { server, database, conversations } = yaml(`${folder}/config.yaml`);
    expect([server.host, String(server.port)]).toEqual(["0.0.0.0", instruction("EXPOSE")]);
    expect(containerfile).toContain(`http://127.0.0.1:${server.port}/health`);
    expect(conversations.directory).toContain(`${instruction("VOLUME")}/`);
    if (folder === "container") expect(database.url).toContain(`sqlite:///${instruction("VOLUME")}/`);
  });

  test("copies a config that exists to where the command looks, and does not run as root", () => {
    const [from, to] = instruction("COPY").split(" ");
    expect([existsSync(join(ROOT, from)), to]).toEqual([true, `${instruction("WORKDIR")}/config.yaml`]);
    expect(instruction("USER")).toMatch(/^[1-9]\d*:[1-9]\d*$/);
  });
});

test("the Compose file fits the image and its config, and has no password of its own", () => {
  const { stepgate, postgres } = yaml("compose/compose.yaml").services;
  const config = yaml("compose/config/config.yaml");
  expect(join(DEPLOY, "compose", stepgate.build.context, stepgate.build.dockerfile)).toBe(
    join(DEPLOY, "container/Containerfile"),
  );
  expect(stepgate.volumes).toEqual([`./config:${instruction("WORKDIR")}:ro`, `stepgate:${instruction("VOLUME")}`]);
  expect(stepgate.ports).toEqual([`127.0.0.1:8000:${config.server.port}`]);
  expect(Number.parseInt(stepgate.stop_grace_period, 10)).toBeGreaterThan(secondsToStop(config));

  const { POSTGRES_USER, POSTGRES_DB, POSTGRES_PASSWORD } = postgres.environment;
  expect(config.database.url).toBe(`postgresql://${POSTGRES_USER}:\${DATABASE_PASSWORD}@postgres:5432/${POSTGRES_DB}`);
  expect(POSTGRES_PASSWORD).toBe(stepgate.environment.DATABASE_PASSWORD);
  expect(Object.keys(stepgate.environment).sort()).toEqual(variablesIn("compose/config/config.yaml"));
  for (const [name, value] of Object.entries(stepgate.environment)) expect(value).toContain(`\${${name}:?`);
});

describe("the systemd unit", () => {
  const unit = read("systemd/stepgate.service");
  const setting = (name) => new RegExp(`^${name}=(.*)`, "m").exec(unit)?.[1];

  test("fits its config", () => {
    const config = yaml("systemd/config.yaml");
    expect(Number(setting("TimeoutStopSec"))).toBeGreaterThan(secondsToStop(config));
    for (const path of [config.database.url, config.conversations.directory])
      expect(path).toContain(`/var/lib/${setting("StateDirectory")}/`);
  });

  test.skipIf(!ANALYZE)("passes systemd-analyze verify", () => {
    const cwd = tempDirectory({ "stepgate.service": unit.replace(/^ExecStart=\S+/m, `ExecStart=${BIN}`) });
    const { status, stdout, stderr } = spawnSync(ANALYZE, ["verify", "./stepgate.service"], { cwd, encoding: "utf8" });
    // A misspelt setting is only a warning. Warnings about this machine's other units do not count.
    const warnings = (stdout + stderr).split("\n").filter((line) => line.includes("stepgate"));
    expect([status, warnings]).toEqual([0, []]);
  });
});
