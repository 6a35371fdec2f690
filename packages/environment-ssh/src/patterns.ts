/** OpenSSH's patterns: `*` and `?` are wildcards, and a pattern with `!` that fits overrules all the others. */
export function fitsPatterns(patterns: readonly string[], name: string): boolean {
  const fitting = patterns.filter((pattern) => {
    const literal = pattern.replace(/^!/, "").replace(/[^\w*?]/g, "\\$&");
    return new RegExp(`^${literal.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(name);
  });
  return fitting.length > 0 && !fitting.some((pattern) => pattern.startsWith("!"));
}

/** For a list with commas, in any letter case. */
export function fitsHostList(list: string, host: string): boolean {
  return fitsPatterns(list.toLowerCase().split(","), host.toLowerCase());
}
