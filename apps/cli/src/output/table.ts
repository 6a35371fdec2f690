import { type Line, paint, printable, textOf } from "./line.js";

/** Columns lined up under their headings. The last one is not padded, so free text belongs there. */
export function table(headings: readonly string[], rows: readonly Line[]): Line[] {
  const all = [headings.map((heading) => paint("dim", heading)), ...rows];
  const lengths = all.map((row) => row.map((cell) => printable(textOf(cell)).length));
  const widths = headings.map((_, column) => lengths.reduce((most, row) => Math.max(most, row[column] ?? 0), 0));
  return all.map((row, index) => {
    const last = row.findLastIndex((cell) => textOf(cell) !== "");
    return row
      .slice(0, last + 1)
      .flatMap((cell, column) =>
        column === last ? [cell] : [cell, " ".repeat((widths[column] ?? 0) - (lengths[index]?.[column] ?? 0) + 2)],
      );
  });
}
