import { readFileSync } from "node:fs";

/**
 * A background job must not redraw over the prompt, and the system stops one that reads the keyboard. Only Linux tells;
 * elsewhere this is always true.
 */
export function isInForeground(): boolean {
  try {
    const stat = readFileSync("/proc/self/stat", "utf8");
    const [, , group, , , foregroundGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return group === foregroundGroup || foregroundGroup === "-1";
  } catch {
    return true;
  }
}
