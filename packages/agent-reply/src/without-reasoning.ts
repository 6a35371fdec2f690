import { scanObject } from "./scan-object.js";

const NAMES = "(?:\\w{1,20}:)?(?:think|thinking|thoughts?|reasoning|reflection|analysis|scratch_?pad|inner_monologue)";
const OPENERS = [
  `<${NAMES}(?:\\s[^<>{}]{0,200})?(?<!/)>`,
  "\\[THINK\\]",
  "◁think▷",
  "<\\|(?:begin_of_thought|START_THINKING)\\|>",
  "<\\|channel\\|?>(?:analysis|thought)",
];
const CLOSERS = [
  `</${NAMES}\\s{0,20}>`,
  "\\[/THINK\\]",
  "◁/think▷",
  "<\\|(?:end_of_thought|END_THINKING)\\|>",
  "<channel\\|>|<\\|channel\\|>final",
];
const MARKS = `\\{|(?<opener>${OPENERS.join("|")})|${CLOSERS.join("|")}`;

/**
 * The texts without what a model marked as its reasoning, which may run from one text into the next. Undefined if the
 * reasoning never ends.
 */
export function withoutReasoning(texts: readonly string[]): string[] | undefined {
  let answers: string[] = [];
  const open: string[] = [];
  for (const text of texts) {
    let answer = "";
    let read = 0;
    for (const { start, end, opens, name } of tagsIn(text)) {
      if (open.length === 0) answer += `${text.slice(read, start)}\n`;
      read = end;
      if (opens) {
        // A tag of another name inside reasoning is only a part of it.
        if (open.length === 0 || open[0] === name) open.push(name);
      } else if (open.length === 0) {
        // Many chat templates write the opening tag themselves, so all that came before was reasoning.
        [answers, answer] = [[], ""];
      } else if (open[0] === name) {
        open.pop();
      }
    }
    answers.push(open.length === 0 ? answer + text.slice(read) : answer);
  }
  return open.length === 0 ? answers : undefined;
}

interface Tag {
  readonly start: number;
  readonly end: number;
  readonly opens: boolean;
  /** The same for an opening tag and the one that closes it. */
  readonly name: string;
}

/** A tag in a JSON string or in quotes of its own is being talked about, and marks nothing. */
function* tagsIn(text: string): Generator<Tag> {
  const marks = new RegExp(MARKS, "gi");
  let scanned = 0;
  for (let mark = marks.exec(text); mark; mark = marks.exec(text)) {
    const [start, end] = [mark.index, marks.lastIndex];
    if (mark[0] !== "{") {
      const isQuoted = /^(``|"")$/.test(`${text[start - 1]}${text[end]}`) && text[start - 2] !== "`";
      if (!isQuoted) yield { start, end, opens: mark.groups?.opener !== undefined, name: nameOf(mark[0]) };
    } else if (start >= scanned) {
      const object = scanObject(text, start);
      scanned = object.end;
      if (object.unclosed === 0) marks.lastIndex = object.end;
    }
  }
}

function nameOf(tag: string): string {
  if (tag.includes("|")) return "special token";
  // Models close <thinking> with </think>, too.
  return /[\w:]+/.exec(tag.toLowerCase())?.[0].replace(/ing$|s$/, "") ?? "";
}
