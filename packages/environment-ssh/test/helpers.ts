import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { startSshd, tempDirectory } from "@stepgate/test-support";
import { afterEach, beforeEach, onTestFinished, vi } from "vitest";
import { environmentKinds } from "../src/index.js";

// The keys and the agent of whoever runs the tests stay out of them.
beforeEach(() => {
  vi.stubEnv("HOME", tempDirectory({ ".ssh/.keep": "" }));
  vi.stubEnv("SSH_AUTH_SOCK", "");
});
afterEach(() => void vi.unstubAllEnvs());

export const inHome = (name) => join(process.env.HOME, ".ssh", name);
export const fingerprint = (line) =>
  execFileSync("ssh-keygen", ["-lf", "-"], { input: line, encoding: "utf8" }).split(" ")[1];

export async function server(options) {
  const sshd = await startSshd(options);
  onTestFinished(() => sshd.stop());
  return sshd;
}

export function catalogOf(text, files = {}) {
  const catalog = new EnvironmentCatalog({
    environmentsDirectory: tempDirectory({ "box.yaml": text, ...files }),
    kinds: environmentKinds,
  });
  onTestFinished(() => catalog.close());
  return catalog;
}

/** A workspace on the server, with `ssh` settings that replace the working ones. */
export async function connect(sshd, settings = {}) {
  const ssh = { address: sshd.address, identity_file: sshd.identityFile, host_key: sshd.hostKeys[0], ...settings };
  const catalog = catalogOf(
    JSON.stringify({ id: "box", kind: "ssh", description: "d", workspace_directory: sshd.home, ssh }),
  );
  const workspace = await Workspace.open(catalog, { environment: "box" });
  const bash = async (command, input) => (await workspace.call("bash", { command, wait_seconds: 55, ...input })).data;
  return { catalog, workspace, bash };
}

/** "ok", or why the login failed. */
export async function tryLogin(sshd, settings) {
  const { output, error } = await (await connect(sshd, settings)).bash("printf ok");
  return error ?? output;
}
