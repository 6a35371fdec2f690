// The tools must give the same results on every kind. This package is the one that can reach all three.
import { environmentKinds as virtual } from "@stepgate/environment-virtual";
import { EnvironmentCatalog, Workspace } from "@stepgate/environments";
import { findSshd, startSshd, tempDirectory } from "@stepgate/test-support";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { environmentKinds as ssh } from "../src/index.js";

const sshd = findSshd() && (await startSshd());
afterAll(() => sshd?.stop());

const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");

describe.each(["local", "virtual", ...(sshd ? ["ssh"] : [])])("on %s", (kind) => {
  async function open(files = {}) {
    const root = `${tempDirectory({ "work/.keep": "" })}/work`;
    const file =
      kind === "ssh"
        ? sshd.environmentFile("box", root)
        : `id: box\nkind: ${kind}\ndescription: d\nworkspace_directory: ${root}`;
    const catalog = new EnvironmentCatalog({
      environmentsDirectory: tempDirectory({ "box.yaml": file }),
      kinds: { ...virtual, ...ssh },
    });
    onTestFinished(() => catalog.close());
    const environment = await catalog.open("box");
    // The workspace is given this same environment, so that the test can see into a sandbox.
    catalog.open = async () => environment;
    for (const [name, content] of Object.entries({ ".keep": "", ...files }))
      await environment.writeFile(`${root}/${name}`, Buffer.from(content));
    const workspace = await Workspace.open(catalog);
    const call = (name, input) => workspace.call(name, { executor: "box", ...input });
    return {
      root,
      environment,
      call,
      text: async (name, input) => (await call(name, input)).text,
      bash: async (command, input) => (await call("bash", { command, wait_seconds: 50, ...input })).data,
      patch: (...lines) => call("apply_patch", { patch: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") }),
      content: async (name) =>
        (await environment.stat(`${root}/${name}`)) ? String(await environment.readFile(`${root}/${name}`)) : undefined,
    };
  }

  test("read_file", async () => {
    const { call, text } = await open({
      "a b.txt": "one\r\ntwo\nthree",
      big: Array.from({ length: 100_000 }, (_, index) => `é${index + 1}\n`).join(""),
      wide: `${"é".repeat(300_000)}\nnext\n`,
      "pic.dat": PNG,
      binary: "a\0b",
    });
    const read = (path, input) => text("read_file", { path, ...input });
    expect(await read("a b.txt")).toBe("     1\tone\n     2\ttwo\n     3\tthree");
    expect(await read("big", { offset: 99_998, limit: 2 })).toBe(
      " 99998\té99998\n 99999\té99999\n[More lines follow. Go on with offset 100000.]",
    );
    expect(await read("big")).toMatch(/offset 201\.]$/);
    const wide = await read("wide");
    expect(wide).toMatch(/é \[line cut\]\n {5}2\tnext$/);
    expect(Buffer.byteLength(wide)).toBeLessThanOrEqual(65_536);
    expect((await call("read_file", { path: "pic.dat" })).image).toEqual({
      mediaType: "image/png",
      data: PNG.toString("base64"),
    });
    expect(
      await Promise.all([read(".keep"), read("binary"), read("."), read("nope"), read("a b.txt", { offset: 9 })]),
    ).toEqual([
      "[The file is empty.]",
      "binary is a binary file of 3 bytes. Use a command to inspect it.",
      ". is a directory. Use glob to list it.",
      "There is no file or directory nope.",
      "a b.txt ends at line 3, before offset 9.",
    ]);
    expect(await read("big", { limit: 2001 })).toMatch(/not valid/);
  });

  test("glob and grep", async () => {
    const { text, root } = await open({
      "src/a.ts": "const Needle = 1;\n",
      "src/a/b.js": "x\nneedle\n",
      "src-old.ts": "needle",
      "node_modules/m/i.ts": "needle",
      "blob.ts": "needle\0",
      slow: `${"a".repeat(5000)}!`,
    });
    const glob = (pattern, input) => text("glob", { pattern, ...input });
    expect(await glob("**/*.{ts,js}")).toBe("blob.ts\nsrc-old.ts\nsrc/a.ts\nsrc/a/b.js");
    expect(await glob("*", { path: "src" })).toBe("src/a.ts\nsrc/a/");
    expect(await glob(`${root}/s[!l]?/*.ts`)).toBe("src/a.ts");
    expect(await glob("node_modules/**/*.ts")).toBe("node_modules/m/i.ts");
    expect(await glob("**", { limit: 1 })).toMatch(/^\.keep\n\[More paths/);
    expect(await glob("none/*")).toBe("[No paths match.]");
    const grep = (pattern, input) => text("grep", { pattern, ...input });
    expect(await grep("needle")).toBe("src-old.ts:1:needle\nsrc/a/b.js:2:needle");
    expect(await grep("ne+dle\\b", { ignore_case: true, glob: "*.ts", path: "src" })).toBe(
      "src/a.ts:1:const Needle = 1;",
    );
    expect(await grep("^.", { path: "src/a/b.js", limit: 1 })).toMatch(/^src\/a\/b.js:1:x\n\[More lines/);
    expect(await grep("^(a+)+$")).toBe("[No lines match.]");
    expect(await grep("(")).toMatch(/pattern is not valid/);
  });

  test("apply_patch adds, updates, moves and deletes, keeping line ends and modes", async () => {
    const { patch, content, environment, root } = await open({ old: "x" });
    for (const name of ["run.sh", "from"])
      await environment.writeFile(`${root}/${name}`, Buffer.from("a\r\nb\r\n"), 0o750);
    const result = await patch(
      ...["*** Add File: it's/new é.txt", "+hi", "*** Update File: run.sh", "-b", "+c"],
      ...["*** Update File: from", "*** Move to: deep/to", "-a", "*** Delete File: old"],
    );
    expect(result.text).toBe("Added it's/new é.txt\nUpdated run.sh\nMoved from to deep/to\nDeleted old");
    expect(await Promise.all(["it's/new é.txt", "run.sh", "deep/to", "from", "old"].map(content))).toEqual([
      "hi\n",
      "a\r\nc\r\n",
      "b\r\n",
      undefined,
      undefined,
    ]);
    for (const name of ["run.sh", "deep/to"]) expect((await environment.stat(`${root}/${name}`)).mode).toBe(0o750);
  });

  test("apply_patch changes all or nothing, one patch at a time", async () => {
    const { patch, content } = await open({ a: "1\n2\n" });
    const first = ["*** Add File: new", "+x", "*** Update File: a", "-1", "+one"];
    expect((await patch(...first, "*** Update File: a", "-9", "+nine")).text).toMatch(/Hunk 1 does not fit a/);
    expect((await patch(...first, "*** Add File: .keep/below", "+x")).text).toMatch(
      /could not be written.*No file was changed/s,
    );
    expect([await content("a"), await content("new")]).toEqual(["1\n2\n", undefined]);
    await Promise.all([patch(...first), patch("*** Update File: a", "-2", "+two")]);
    expect(await content("a")).toBe("one\ntwo\n");
  });

  test("apply_patch cannot write outside the working directory", async () => {
    const { patch, content, bash, root } = await open({ "../secret": "s\n", inside: "i\n" });
    await bash(
      "ln -s .. up; ln -s ../secret link; ln -s ../made dangling; ln -s up/work/../made winding; ln -s inside near",
    );
    const attempts = [
      ...["../made", `${root}/../made`, `${root}-2/made`, "up/made", "dangling", "winding", "link"].map((path) => [
        `*** Add File: ${path}`,
        "+x",
      ]),
      ["*** Update File: link", "-s", "+x"],
      ["*** Update File: inside", "*** Move to: up/made"],
      ["*** Delete File: up/secret"],
    ];
    for (const lines of attempts) expect((await patch(...lines)).text).toMatch(/is outside the working directory/);
    expect(
      (await patch("*** Delete File: link", "*** Add File: link", "+own", "*** Update File: near", "-i", "+j")).isError,
    ).toBe(false);
    expect(await Promise.all(["../secret", "../made", "link", "inside"].map(content))).toEqual([
      "s\n",
      undefined,
      "own\n",
      "j\n",
    ]);
  });

  test("bash, in pages", async () => {
    const { call, text, bash, root } = await open({ "sub/x": "", long: "é".repeat(10_000) });
    expect(
      await call("bash", { command: "echo a; echo b >&2; pwd; exit 4", cwd: "sub", wait_seconds: 50 }),
    ).toMatchObject({
      isError: false,
      text: `command_id: cmd-1\nstatus: exited\nexit_code: 4\ncursor: ${root.length + 9}\noutput:\na\nb\n${root}/sub\n`,
    });
    expect(await text("bash", { command: "true", cwd: ".." })).toMatch(/must be inside the working directory/);
    const { command_id, output, unread_bytes } = await bash("cat; cat long");
    expect(unread_bytes).toBe(20_000 - 16_384);
    expect(output + (await call("read_command_output", { command_id })).data.output).toBe("é".repeat(10_000));
    expect((await call("read_command_output", { command_id, cursor: 19_998 })).data.output).toBe("é");
    expect(await text("read_command_output", { command_id: "cmd-9" })).toMatch(/no command cmd-9/);
  });

  test("commands in the background", async () => {
    const { call, text, bash } = await open();
    expect(await bash("sleep 100", { wait_seconds: 0 })).toMatchObject({ command_id: "cmd-1", status: "running" });
    expect(await text("write_stdin", { command_id: "cmd-1", chars: "x" })).toMatch(/takes no input/);
    expect(await bash("sleep 100", { timeout_seconds: 0.3 })).toMatchObject({ status: "timed_out" });
    expect((await call("stop_command", { command_id: "cmd-1" })).data.status).toBe("stopped");
    expect((await call("list_commands", {})).data.commands).toMatchObject([
      { command_id: "cmd-1", executor: "box", command: "sleep 100", status: "stopped" },
      { command_id: "cmd-2", status: "timed_out" },
    ]);
  });

  test.skipIf(kind === "virtual")("an interactive command", async () => {
    const { call, bash } = await open();
    const { command_id } = await bash('read line; echo "got $line"; seq 2000', { interactive: true, wait_seconds: 0 });
    expect((await call("write_stdin", { command_id, chars: "é\n", wait_seconds: 50 })).data).toMatchObject({
      status: "exited",
      exit_code: 0,
      output: expect.stringMatching(/got é\n1\n.*\n2000\n$/s),
    });
  });
});
