import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { findSshd, startSshd, tempDirectory, writeFiles } from "@stepgate/test-support";
import { expect, onTestFinished, test } from "vitest";
import { environmentKinds } from "../src/index.js";

test.skipIf(!findSshd())(
  "a hook with run_on: environment runs where the call goes, and blocks if it cannot",
  async () => {
    const sshd = await startSshd();
    onTestFinished(() => sshd.stop());
    const remote = tempDirectory();
    const command = 'cat > seen.json; test -n "$SSH_CONNECTION" && test ! -e frozen || { echo Frozen. >&2; exit 2; }';
    const catalog = new EnvironmentCatalog({
      environmentsDirectory: tempDirectory({ "box.yaml": sshd.environmentFile("box", remote) }),
      hooksDirectory: tempDirectory({
        "guard.yaml": JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command, run_on: "environment" }] }] } }),
      }),
      kinds: environmentKinds,
    });
    onTestFinished(() => catalog.close());
    const workspace = await Workspace.open(catalog, { environment: "box", caller: { agent: "fixer" } });
    const touch = (name) => workspace.call("bash", { command: `touch ${name}`, wait_seconds: 50 });

    expect(await touch("first")).toMatchObject({ blocked: false });
    expect(JSON.parse(readFileSync(join(remote, "seen.json"), "utf8"))).toMatchObject({
      executor: "box",
      agent: "fixer",
    });
    writeFiles(remote, { frozen: "" });
    expect(await touch("second")).toMatchObject({ blocked: true, text: expect.stringContaining("Frozen.") });
    expect(["first", "second"].map((name) => existsSync(join(remote, name)))).toEqual([true, false]);
    writeFiles(join(sshd.authorizedKeysFile, ".."), { authorized: "" });
    sshd.dropConnections();
    expect(await touch("third")).toMatchObject({ blocked: true, text: expect.stringContaining("hook failed") });
  },
);
