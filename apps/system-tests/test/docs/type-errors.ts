import { join } from "node:path";
import ts from "typescript";
import { ROOT } from "./pages.js";

/** What `tsc --strict` says of these files, against the built packages. Each message starts with its file. */
export function typeErrors(files) {
  const program = ts.createProgram(files, {
    strict: true,
    // Finds exported values whose types a user's own package could not name.
    declaration: true,
    noEmit: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    lib: ["lib.es2023.d.ts"],
    typeRoots: [join(ROOT, "node_modules/@types")],
  });
  return ts
    .getPreEmitDiagnostics(program)
    .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`);
}
