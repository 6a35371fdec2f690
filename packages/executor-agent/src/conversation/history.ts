import type { ToolOutput } from "@stepgate/environments";
import type { ModelAnswer, Said } from "../models/call-model.js";

/** Stored with runs and conversations, so its forms must stay readable. */
export type Entry =
  /** What a person or a pipeline asks for. `notice` says what has changed since the last turn. */
  | { readonly kind: "task"; readonly text: string; readonly notice?: string }
  /** What the loop itself tells the model. */
  | { readonly kind: "note"; readonly text: string }
  | { readonly kind: "answer"; readonly model: string; readonly answer: ModelAnswer; readonly requestBytes?: number }
  /** Of the latest answer's next call. */
  | { readonly kind: "result"; readonly output: ToolOutput }
  /** These two apply to all but the last `keep` parts of what the model sees. */
  | { readonly kind: "shortened"; readonly keep: number; readonly characters: number }
  | { readonly kind: "summary"; readonly keep: number; readonly text: string }
  /** Takes back the latest task, which got no answer. */
  | { readonly kind: "withdrawn" }
  | { readonly kind: "cleared" };

const GO_ON: Said = { kind: "user", text: "[Go on from your notes. Repeat nothing that they say is done.]" };

/** What has been said so far. Entries are only ever added, and what a model sees follows from them. */
export class History {
  readonly entries: Entry[] = [];
  #said: Said[] = [];
  /** The first task and the latest, which no summary replaces. */
  #tasks: readonly Said[] = [];
  #tasksBefore: readonly Said[] = [];
  #latest: Extract<Entry, { kind: "answer" }> | undefined;

  get said(): readonly Said[] {
    return this.#said;
  }

  get latest(): Extract<Entry, { kind: "answer" }> | undefined {
    return this.#latest;
  }

  /** How many parts the present exchange has, from the latest answer or task on. */
  get recent(): number {
    return this.#said.length - this.#said.findLastIndex((part) => part.kind === "answer" || this.#tasks.includes(part));
  }

  /** A copy to try changes on. Its `entries` are only those that it is given. */
  draft(): History {
    const copy = new History();
    [copy.#said, copy.#tasks, copy.#latest] = [[...this.#said], this.#tasks, this.#latest];
    return copy;
  }

  add(entry: Entry): this {
    this.entries.push(entry);
    const said = this.#said;
    const last = said.at(-1);
    switch (entry.kind) {
      case "task": {
        const task: Said = { kind: "user", text: entry.notice ? `[${entry.notice}]\n\n${entry.text}` : entry.text };
        said.push(task);
        this.#tasksBefore = this.#tasks;
        this.#tasks = [...this.#tasks.slice(0, 1), task];
        break;
      }
      case "note":
        said.push({ kind: "user", text: entry.text });
        break;
      case "answer":
        said.push({ kind: "answer", model: entry.model, answer: entry.answer, outputs: [] });
        this.#latest = entry;
        break;
      case "result":
        if (last?.kind === "answer") said[said.length - 1] = { ...last, outputs: [...last.outputs, entry.output] };
        break;
      case "shortened":
        this.#said = said.map((part, at) => (at < said.length - entry.keep ? shorten(part, entry.characters) : part));
        break;
      case "summary":
        this.#said = this.#summarised(entry.text, said.length - entry.keep);
        break;
      case "withdrawn":
        this.#said = said.filter((part) => part !== this.#tasks.at(-1));
        this.#tasks = this.#tasksBefore;
        break;
      case "cleared":
        [this.#said, this.#tasks, this.#latest] = [[], [], undefined];
    }
    return this;
  }

  /** The notes are the model's own words, since they hold tools' output, which must not gain the user's authority. */
  #summarised(summary: string, end: number): Said[] {
    const rest = this.#said.slice(end);
    const text = `My notes on the earlier work:\n${summary}`;
    const answer: ModelAnswer = { content: [{ type: "text", text }], thinking: "", text, calls: [], ending: "whole" };
    const tasks = this.#tasks.filter((task) => !rest.includes(task));
    return [
      ...tasks,
      { kind: "answer", model: "", answer, outputs: [] },
      ...(rest[0]?.kind === "answer" ? [GO_ON] : []),
      ...rest,
    ];
  }
}

function shorten(part: Said, characters: number): Said {
  if (part.kind === "user") return part;
  const outputs = part.outputs.map((output): ToolOutput => {
    const { text, isError } = output;
    if (text.length <= characters)
      return output.image ? { text: `${text}\n[The image no longer fits.]`, isError } : output;
    return { text: cutMiddle(text, characters), isError };
  });
  return { ...part, outputs };
}

/** Output often has its verdict at the end. */
export function cutMiddle(text: string, characters: number): string {
  if (text.length <= characters) return text;
  const mark = "\n[… cut to fit the context window …]\n";
  const half = Math.max(1, Math.floor((characters - mark.length) / 2));
  return text.slice(0, half).replace(/[\uD800-\uDBFF]$/, "") + mark + text.slice(-half).replace(/^[\uDC00-\uDFFF]/, "");
}
