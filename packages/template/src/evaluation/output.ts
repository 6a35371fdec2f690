import { type EnvText, resolveEnvText } from "../env.js";
import { escapeOutput } from "../escaping/escape-output.js";
import type { Printed } from "../escaping/printed.js";
import { refuseGaps } from "../escaping/refuse-gaps.js";
import { callBack, charge, checkSize, current } from "../rendering.js";
import { toText } from "../values/printing.js";
import { piecesOf, stringify } from "../values/text.js";
import {
  isText,
  type Mark,
  MarkedText,
  NOTHING,
  type Piece,
  plainText,
  type Text,
  type Value,
} from "../values/value.js";

/** Collects what a template or block prints. With no escaping that is just a string. */
export class Output {
  private text = "";
  private readonly parts: Printed[] | undefined = current.escapes ? [] : undefined;

  writeText(text: string, mark: Mark = "author"): void {
    this.append(text);
    this.parts?.push({ pieces: [{ text, mark }], isValue: false, place: current.place });
  }

  writeValue(value: Value): void {
    if (!this.parts) {
      this.append(toText(value));
    } else if (value !== NOTHING) {
      const text = stringify(value);
      const pieces =
        typeof text === "string" && !isText(value) ? [{ text, mark: "data" as const, value }] : piecesOf(text);
      charge(pieces.length * 2);
      this.append(plainText(text));
      this.parts.push({ pieces, isValue: true, place: current.place });
    }
  }

  /** The output of a block or macro, as a value. */
  capture(): Text {
    return this.parts
      ? new MarkedText(
          this.parts.flatMap((part) => part.pieces),
          true,
        )
      : this.text;
  }

  finish(): string {
    if (this.parts && current.options.strict) refuseGaps(this.parts);
    current.place = undefined;
    return this.parts ? escapeOutput(this.parts, current.options.escape ?? "none") : this.text;
  }

  private append(text: string): void {
    checkSize(this.text.length + text.length);
    this.text += text;
  }
}

/** The author's text with each `${NAME}` filled in; undefined when the caller has not turned that on. */
export function expandedPieces(parts: EnvText, textMark: Mark, envMark: Mark): Piece[] | undefined {
  const { env } = current.options;
  if (!env) return undefined;
  charge(parts.length * 4);
  return resolveEnvText(parts, (name) => callBack(env, name), current.place)
    .filter(({ text, fromEnv }) => fromEnv || text !== "")
    .map(({ text, fromEnv }) => ({ text, mark: fromEnv ? envMark : textMark }));
}
