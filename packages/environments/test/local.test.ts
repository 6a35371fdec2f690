import { tempDirectory } from "@stepgate/test-support";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkEnvironment } from "../src/testing.js";
import { localFile, makeCatalog, makeWorkspace } from "./helpers.js";

test("local passes the conformance suite", async () => {
  await checkEnvironment(await makeCatalog().catalog.open("local"), tempDirectory());
});

test("the suite names the rules that an environment breaks", async () => {
  const local = await makeCatalog().catalog.open("local");
  const broken = { ...local, sandbox: true, readFile: (path) => local.readFile(path), readLink: async () => undefined };
  await expect(checkEnvironment(broken, tempDirectory())).rejects.toThrow(/the part from byte 0 differs\n- links are/);
});

test("commands get none of the service's secrets, and read no start-up file", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("PROVIDER_KEY", "hunter2");
  vi.stubEnv("HOME", tempDirectory({ ".bashrc": "export FROM_RC=hunter2" }));
  const { workspace } = await makeWorkspace();
  const { text } = await workspace.call("bash", { command: "env", wait_seconds: 50 });
  expect(text).toContain("\nPATH=");
  expect(text).not.toContain("hunter2");
});

test("pass_env adds variables, to that environment alone", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("WANTED", "passed");
  vi.stubEnv("PROVIDER_KEY", "hunter2");
  const { workspace, catalog } = await makeWorkspace({
    "environments/git.yaml": `${localFile("git", tempDirectory())}local: {pass_env: [WANTED, NOT_SET]}`,
    "environments/bad.yaml": `${localFile("bad", "/")}local: {pass_env: ["AWS_*"]}`,
  });
  const command = "echo [$WANTED$PROVIDER_KEY]";
  expect((await workspace.call("bash", { command, executor: "git" })).text).toContain("[passed]");
  expect((await workspace.call("bash", { command })).text).toContain("[]");
  expect(await catalog.load()).toMatchObject([{ line: 5, message: expect.stringContaining("only a variable's name") }]);
});
