import { isAbsolute, relative, resolve } from "node:path";
import { json } from "node:stream/consumers";

const { executor, cwd, tool_name, tool_input } = await json(process.stdin);
const leaves = (path) => relative(cwd, resolve(cwd, path)).startsWith("..");
const pattern = tool_name === "glob" ? tool_input.pattern : "";

if (executor === "local" && (leaves(tool_input.path ?? ".") || isAbsolute(pattern) || pattern.includes(".."))) {
  console.error(`Only files under ${cwd} may be read. Use a path inside it.`);
  process.exit(2);
}
