export function textsIn(value: unknown, onlyKey?: string): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    typeof item === "string" && key === (onlyKey ?? key) ? [item] : textsIn(item, onlyKey),
  );
}
