import { z } from "zod";
import { applyHunks } from "../patch/apply-hunks.js";
import { type FileChange, parsePatch } from "../patch/parse-patch.js";
import { StagedFiles } from "../patch/staged-files.js";
import { isUtf16, TextFile } from "../patch/text-file.js";
import { resolveLinks } from "../paths.js";
import { isBinary } from "./lines.js";
import { defineTool, type Tool, type ToolOutput, toolError } from "./tool.js";

export const applyPatchTool: Tool = defineTool({
  name: "apply_patch",
  description: `Adds, changes, moves and deletes files inside the working directory. If any part does not fit, no file changes. The format:
*** Begin Patch
*** Add File: docs/new.txt
+each line of the new file
*** Update File: src/main.py
*** Move to: src/app.py (optional)
@@ an optional line above the change, such as a function's first
 an unchanged line; give about three on each side
-a line to remove
+a line to add
*** Delete File: old.txt
*** End Patch`,
  readOnly: false,
  shape: { patch: z.string().min(1).describe("The whole patch, from *** Begin Patch to *** End Patch.") },
  run: ({ patch }, { environment, cwd, signal, inTurn }): Promise<ToolOutput> =>
    // Two patches at once could both read a file before either writes it.
    inTurn(async () => {
      const changes = parsePatch(patch);
      const files = new StagedFiles(environment, cwd, await resolveLinks(environment, cwd));
      const done: string[] = [];
      for (const change of changes) done.push(await stage(files, change));
      signal.throwIfAborted();
      await files.commit();
      return { text: done.join("\n") };
    }),
});

async function stage(files: StagedFiles, change: FileChange): Promise<string> {
  const file = await files.open(change.path, change.action !== "Delete");
  const old = file.now;
  if (change.action === "Add") {
    // A text file that is replaced keeps its format, as one that is updated does.
    const text = new TextFile(change.path, old?.bytes && isText(old.bytes) ? old.bytes : Buffer.alloc(0));
    const lines = change.lines.map((line) => text.newLine(line));
    file.now = { bytes: text.toBytes(lines, true), mode: old?.mode };
    return `${old ? "Replaced" : "Added"} ${change.path}`;
  }
  if (!old) throw toolError(`There is no file ${change.path} to ${change.action.toLowerCase()}.`);
  if (change.action === "Delete") {
    file.now = undefined;
    return `Deleted ${change.path}`;
  }

  if (!old.bytes) throw toolError(`${change.path} is over 16 MB, which is too large to patch.`);
  if (change.hunks.length > 0 && !isText(old.bytes)) throw toolError(`${change.path} is a binary file.`);
  const notes: string[] = [];
  const bytes =
    change.hunks.length > 0 ? applyHunks(change.path, old.bytes, change.hunks, (note) => notes.push(note)) : old.bytes;
  const target = change.moveTo ? await files.open(change.moveTo, true) : file;
  if (target !== file) {
    if (target.now) throw toolError(`${change.moveTo} exists already. Delete it first, or move to another path.`);
    (await files.open(change.path, false)).now = undefined;
  }
  target.now = { bytes, mode: old.mode };
  const done = target === file ? `Updated ${change.path}` : `Moved ${change.path} to ${change.moveTo}`;
  return [done, ...notes].join("\n  ");
}

function isText(bytes: Buffer): boolean {
  return isUtf16(bytes) || !isBinary(bytes);
}
