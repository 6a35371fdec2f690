// A failure here is a change to the public API. If it is meant, and breaks no user's program, run `npm run api`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CompilerState, Extractor, ExtractorConfig } from "@microsoft/api-extractor";
import { tempDirectory } from "@stepgate/test-support";
import { expect, test } from "vitest";
import { publishedPackages } from "../../src/workspace.js";

const entries = publishedPackages().flatMap(({ folder, manifest }) =>
  Object.entries(manifest.exports)
    .filter(([path, target]) => target.types && path !== "./internal")
    .map(([path, target]) => ({ name: manifest.name + path.slice(1), folder, types: join(folder, target.types) })),
);

let compilerState;

function reportOn({ folder, types }) {
  const output = tempDirectory();
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(folder, "package.json"),
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: types,
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: { compilerOptions: { module: "nodenext", strict: true, types: ["node"] }, files: [types] },
      },
      apiReport: {
        enabled: true,
        reportFileName: "entry",
        reportFolder: output,
        reportTempFolder: join(output, "temp"),
        includeForgottenExports: true,
      },
    },
  });
  compilerState ??= CompilerState.create(config, { additionalEntryPoints: entries.map((entry) => entry.types) });
  const messageCallback = (message) => Object.assign(message, { handled: true });
  Extractor.invoke(config, { compilerState, localBuild: true, messageCallback });
  const [, declarations] = /```ts\n(.*)```/s.exec(readFileSync(join(output, "entry.api.md"), "utf8"));
  // Its notes on tags and documentation are no part of the API.
  return `${declarations.replace(/^ *\/\/.*\n/gm, "").trim()}\n`;
}

test.each(entries)("the types of $name are as reported", async (entry) => {
  const file = `../../api/${entry.name.replace("@stepgate/", "").replace("/", ".")}.txt`;
  await expect(reportOn(entry)).toMatchFileSnapshot(file);
});
