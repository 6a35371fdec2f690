import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { AWKWARD_NAME, type Check, run } from "./check.js";

const HELLO: Buffer = Buffer.from("hello");

export const FILE_CHECKS: Readonly<Record<string, Check>> = {
  async "any bytes are read as they were written, whole or in part"(environment, directory) {
    const [path, bytes] = [`${directory}/new/folder/file`, randomBytes(700_000)];
    await environment.writeFile(path, bytes);
    assert.ok(bytes.equals(await environment.readFile(path)), "the whole file differs");
    for (const start of [0, 5, 600_000, 700_000, 800_000]) {
      const part = await environment.readFile(path, { start, length: 300_000 });
      assert.ok(bytes.subarray(start, start + 300_000).equals(part), `the part from byte ${start} differs`);
    }
  },

  async "a write replaces the content and keeps the mode"(environment, directory) {
    const path = `${directory}/file`;
    await environment.writeFile(path, HELLO, 0o771);
    await environment.writeFile(path, Buffer.alloc(0));
    assert.deepEqual(await environment.stat(path), { type: "file", size: 0, mode: 0o771 });
    await environment.writeFile(path, HELLO, 0o600);
    assert.deepEqual(await environment.stat(path), { type: "file", size: 5, mode: 0o600 });
  },

  async "a missing path is undefined to stat and ENOENT to the rest"(environment, directory) {
    const path = `${directory}/missing`;
    await environment.writeFile(`${directory}/file`, HELLO);
    assert.equal(await environment.stat(path), undefined);
    assert.equal(await environment.stat(`${directory}/file/below`), undefined);
    assert.equal(await environment.readLink(path), undefined);
    await assert.rejects(environment.readFile(path), { code: "ENOENT" });
    await assert.rejects(environment.list(path), { code: "ENOENT" });
    await assert.rejects(environment.removeFile(path), { code: "ENOENT" });
  },

  async "a directory is not a file, nor a file a directory"(environment, directory) {
    await environment.writeFile(`${directory}/folder/file`, HELLO);
    await assert.rejects(environment.readFile(`${directory}/folder`));
    await assert.rejects(environment.writeFile(`${directory}/folder`, HELLO));
    await assert.rejects(environment.removeFile(`${directory}/folder`));
    await assert.rejects(environment.writeFile(`${directory}/folder/file/below`, HELLO));
  },

  async "links are listed, read and removed as links, and otherwise followed"(environment, directory) {
    await environment.writeFile(`${directory}/folder/file`, HELLO);
    await run(environment, { command: "ln -s folder/file link; ln -s folder .up", cwd: directory });
    const listed = (await environment.list(directory)).map(({ name, type }) => `${name} ${type}`);
    assert.deepEqual(listed.sort(), [".up symlink", "folder directory", "link symlink"]);
    assert.equal(await environment.readLink(`${directory}/link`), "folder/file");
    assert.equal(await environment.readLink(`${directory}/folder`), undefined);
    assert.equal((await environment.stat(`${directory}/.up`))?.type, "directory");
    await environment.writeFile(`${directory}/link`, Buffer.from("through"));
    await environment.removeFile(`${directory}/link`);
    assert.equal(String(await environment.readFile(`${directory}/.up/file`)), "through");
  },

  async "names may hold spaces, quotes and newlines"(environment, directory) {
    const cwd = `${directory}/${AWKWARD_NAME}`;
    await environment.writeFile(`${cwd}/${AWKWARD_NAME}`, HELLO);
    assert.deepEqual(await environment.list(cwd), [{ name: AWKWARD_NAME, type: "file" }]);
    assert.equal(
      (await run(environment, { command: 'cat "$NAME"', cwd, env: { NAME: AWKWARD_NAME } })).stdout,
      "hello",
    );
  },
};
