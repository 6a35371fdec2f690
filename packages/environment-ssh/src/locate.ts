import { homedir } from "node:os";
import { resolve } from "node:path";

/** The absolute form of a path that may start with `~`. */
export function locate(path: string, directory = "."): string {
  return resolve(
    directory,
    path.replace(/^~(?=\/|$)/, () => homedir()),
  );
}
