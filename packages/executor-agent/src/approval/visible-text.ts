import { codePointOf } from "./simple-command.js";

/** What shows as nothing or as a space, moves other text, piles up on it, or could forge one of the marks below. */
const UNSEEN = /(?![ \t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800⟦⟧]|(?<=\p{M}{2})\p{M}/gu;
const TAB_WIDTH = 4;
const MAX_GAP = 24;
const MAX_BLANK_LINES = 2;

/** One line in which nothing is hidden, or pushed out of sight by padding. Each change is a mark between ⟦ and ⟧. */
export function toVisible(text: string): string {
  return text
    .replace(UNSEEN, (character) => `⟦${codePointOf(character)}⟧`)
    .replace(/[ \t]+/g, (gap: string, at: number, line: string) => {
      const tabs = gap.replaceAll(" ", "").length;
      const spaces = gap.length - tabs;
      // After a backslash or the end of a here-document, a last space changes what the next line is.
      const isLast = at + gap.length === line.length;
      if (!isLast && spaces + tabs * TAB_WIDTH <= MAX_GAP) return gap;
      return `⟦${[count(spaces, "space"), count(tabs, "tab")].filter(Boolean).join(", ")}⟧`;
    });
}

export function toVisibleLines(text: string): string[] {
  const shown: string[] = [];
  let blanks = 0;
  const endBlanks = (): void => {
    shown.push(...(blanks > MAX_BLANK_LINES ? [`⟦${count(blanks, "blank line")}⟧`] : Array<string>(blanks).fill("")));
    blanks = 0;
  };
  for (const line of text.split("\n")) {
    if (/^[ \t]*$/.test(line)) {
      blanks++;
      continue;
    }
    endBlanks();
    shown.push(toVisible(line));
  }
  endBlanks();
  return shown;
}

function count(amount: number, noun: string): string {
  return amount === 0 ? "" : `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
