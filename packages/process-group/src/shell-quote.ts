/** The text as one literal word of a POSIX shell. */
export function shellQuote(text: string): string {
  if (text.includes("\0")) throw new Error("A command cannot hold a NUL character.");
  return `'${text.replaceAll("'", "'\\''")}'`;
}
