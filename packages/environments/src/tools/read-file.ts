import { z } from "zod";
import { cutLine, isBinary, readLines, readStart } from "./lines.js";
import { defineTool, locate, type Tool, type ToolOutput, toolError } from "./tool.js";

/** Leaves room in 64 KB for the note on where to go on. */
const MAX_BYTES = 64 * 1024 - 200;
const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

/** By the hex of a file's first bytes. */
const IMAGE_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^89504e470d0a1a0a/, "image/png"],
  [/^ffd8ff/, "image/jpeg"],
  [/^474946383[79]61/, "image/gif"],
  [/^52494646.{8}57454250/, "image/webp"],
];

export const readFileTool: Tool = defineTool({
  name: "read_file",
  description: "Reads a text file as numbered lines, up to 64 KB a call, or a PNG, JPEG, GIF or WebP file as an image.",
  readOnly: true,
  shape: {
    path: z.string().min(1).describe("Absolute, or relative to the working directory."),
    offset: z.int().min(1).default(1).describe("The first line to read."),
    limit: z.int().min(1).max(2000).default(200).describe("The most lines to read."),
  },
  async run({ path: given, offset, limit }, context): Promise<ToolOutput> {
    const { path, type, size } = await locate(context, given);
    if (type === "directory") throw toolError(`${given} is a directory. Use glob to list it.`);
    if (type !== "file") throw toolError(`${given} is not a regular file.`);
    const start = await readStart(context, path);

    const mediaType = IMAGE_TYPES.find(([magic]) => magic.test(start.toString("hex", 0, 12)))?.[1];
    if (mediaType) {
      if (size > MAX_IMAGE_BYTES) throw toolError(`${given} is an image of ${size} bytes, and the most is 5 MB.`);
      const data = (await context.environment.readFile(path)).toString("base64");
      return { text: `${given} is an image (${mediaType}, ${size} bytes).`, image: { mediaType, data } };
    }
    if (isBinary(start)) throw toolError(`${given} is a binary file of ${size} bytes. Use a command to inspect it.`);

    const page: string[] = [];
    let number = 0;
    let bytes = 0;
    for await (const lines of readLines(context, path, start)) {
      for (const line of lines) {
        if (++number < offset) continue;
        const numbered = `${String(number).padStart(6)}\t${cutLine(line, MAX_BYTES - 50)}`;
        bytes += Buffer.byteLength(numbered) + 1;
        if (page.length === limit || bytes > MAX_BYTES) {
          return { text: `${page.join("\n")}\n[More lines follow. Go on with offset ${number}.]` };
        }
        page.push(numbered);
      }
    }
    if (number === 0) return { text: "[The file is empty.]" };
    if (page.length === 0) throw toolError(`${given} ends at line ${number}, before offset ${offset}.`);
    return { text: page.join("\n") };
  },
});
