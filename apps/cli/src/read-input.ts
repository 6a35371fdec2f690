import { createReadStream } from "node:fs";
import type { JsonObject } from "@stepgate/core";
import { parseLossless } from "@stepgate/json-fields";
import { decodeText } from "@stepgate/yaml-file";
import { CommandError, codeOf, messageOf } from "./errors.js";
import { paint } from "./output/line.js";
import { stderr } from "./output/streams.js";

const READ_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: "There is no such file. Check the path.",
  EACCES: "This user may not read the file. Check its permissions.",
  EISDIR: "This is a folder. Name a file in it.",
};

const JSON_FAULTS: Readonly<Record<string, string>> = {
  InvalidSymbol: "JSON does not allow this. Put keys and text in straight double quotes.",
  InvalidNumberFormat: "This is not a JSON number. Put it in double quotes.",
  PropertyNameExpected: "A key in double quotes should come here. Remove any comma after the last entry.",
  ValueExpected: "A value should come here. Remove any comma after the last item.",
  ColonExpected: "A colon should come after the key.",
  CommaExpected: "A comma should come before this.",
  CloseBraceExpected: "A } is missing. Check that the file is whole.",
  CloseBracketExpected: "A ] is missing. Check that the file is whole.",
  EndOfFileExpected: "More follows the end of the event. Give one JSON object.",
  InvalidCommentToken: "JSON has no comments. Remove this one.",
  UnexpectedEndOfString: "This text has no closing quote. Write a line break in it as \\n.",
  InvalidEscapeCharacter: "This text has an unknown escape. Write a backslash as \\\\.",
  InvalidCharacter: "This text has a tab or another control character. Write a tab as \\t.",
};

/** The event in a JSON file, or on stdin for `-`. Some senders post a list, which their source takes apart. */
export async function readInput(path: string, maxBytes: number, takesLists: boolean): Promise<JsonObject> {
  if (/^\s*\{/.test(path)) throw new CommandError("--input takes a file. Pipe JSON text in, and give: --input -");
  const name = path === "-" ? "stdin" : path;
  const text = await readText(path, maxBytes).catch((error: unknown) => {
    throw new CommandError(`${name}: ${READ_FAULTS[codeOf(error)] ?? messageOf(error)}`);
  });
  if (text.trim() === "") throw new CommandError(`${name} is empty. Give a JSON object, or leave out --input.`);
  let event: unknown;
  try {
    event = parseLossless(text);
  } catch (error) {
    throw new CommandError(await locateFault(name, text, messageOf(error)));
  }
  if (typeof event !== "object" || event === null || (Array.isArray(event) && !takesLists))
    throw new CommandError(`${name}:1:1: error: An event is one JSON object, such as {"summary": "Disk full"}.`);
  return event as JsonObject;
}

async function readText(path: string, maxBytes: number): Promise<string> {
  const tooLarge = new Error(`The event is larger than ${maxBytes} bytes. Send less, or raise limits.body_bytes.`);
  if (path === "-" && process.stdin.isTTY) stderr.line(paint("dim", "Type the event as JSON, then press Ctrl-D."));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
    size += chunk.length;
    // UTF-16 takes up to twice the bytes of the same text.
    if (size > maxBytes * 2 + 2) throw tooLarge;
    chunks.push(chunk);
  }
  const text = decodeText(Buffer.concat(chunks));
  if (Buffer.byteLength(text) > maxBytes) throw tooLarge;
  return text;
}

/** Node's own message has no line, and often no position. */
async function locateFault(name: string, text: string, fallback: string): Promise<string> {
  const { visit, printParseErrorCode } = await import("jsonc-parser");
  let found: string | undefined;
  const onError = (code: number, _offset: number, _length: number, line: number, column: number): void => {
    const advice = JSON_FAULTS[printParseErrorCode(code)] ?? fallback;
    found ??= `${name}:${line + 1}:${column + 1}: error: Not valid JSON. ${advice}`;
  };
  try {
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Nested too deep for this parser, so the place stays unknown.
  }
  return found ?? `${name}: Not valid JSON. ${fallback}`;
}
