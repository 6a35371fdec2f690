import { unescape as percentDecode } from "node:querystring";
import { type RunContext, StepgateError } from "@stepgate/core";

/** Headers by lower-case name. The author's spelling is kept, since some servers depend on it. */
export class RequestHeaders {
  readonly #byName = new Map<string, [name: string, value: string]>();

  constructor(templates: Readonly<Record<string, string>>, url: URL, context: RunContext) {
    this.set("User-Agent", "stepgate");
    this.set("Accept", "*/*");
    this.set("Accept-Encoding", "gzip, deflate, br");
    this.set("Idempotency-Key", context.idempotencyKey);
    if (url.username || url.password) {
      const credentials = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
      this.set("Authorization", `Basic ${Buffer.from(credentials).toString("base64")}`);
    }
    for (const [name, template] of Object.entries(templates)) {
      // A YAML block ends in a line break that its author does not mean to send.
      this.set(name, toWire(name, context.render(template.trim(), { escape: "header", env: true }).trim()));
    }
  }

  get(name: string): string | undefined {
    return this.#byName.get(name.toLowerCase())?.[1];
  }

  set(name: string, value: string): void {
    const key = name.toLowerCase();
    // On the way to a proxy, undici adds a second Host unless it knows the spelling.
    this.#byName.set(key, [key === "host" ? key : name, value]);
  }

  /** Names and values in turn, which undici takes as they are. */
  toList(): string[] {
    const list: string[] = [];
    for (const [name, value] of this.#byName.values()) list.push(name, value);
    return list;
  }
}

function toWire(name: string, value: string): string {
  if (/^[\t -~]*$/.test(value)) return value;
  if (/[^\t -~\u0080-\uffff]/.test(value)) {
    const message = `The header "${name}" holds a line break or another control character. Remove it from the value.`;
    throw new StepgateError(message, { code: "bad_header" });
  }
  // A header is written a byte a character, so other text goes as its UTF-8 bytes.
  return Buffer.from(value).toString("latin1");
}
