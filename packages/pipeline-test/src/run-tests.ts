import { DEFAULT_YAML_LIMITS, readYamlFile, type YamlSource } from "@stepgate/yaml-file";
import { checkCase, listSteps } from "./check-case.js";
import { findTestFiles } from "./find-files.js";
import { openProject } from "./project.js";
import type { CaseResult, FileResult, TestOptions } from "./results.js";
import { runCase } from "./run-case.js";
import { testFileSchema } from "./test-schema.js";

/** Runs test files, and those in folders at any depth. Rejects if a path has none, or if a config has errors. */
export async function runPipelineTests(paths: readonly string[], options: TestOptions = {}): Promise<FileResult[]> {
  const results: FileResult[] = [];
  for (const file of await findTestFiles(paths))
    results.push(await runTestFile(await readYamlFile(file, DEFAULT_YAML_LIMITS, { likeJson: true }), options));
  return results;
}

export async function runTestFile(source: YamlSource, options: TestOptions): Promise<FileResult> {
  const cases = await runCases(source, options);
  // A key that has no effect would let a case pass for the wrong reason, so there are no warnings here.
  const problems = source.problems.map((problem) => ({ ...problem, severity: "error" as const }));
  return {
    file: source.file,
    problems: [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()],
    cases,
  };
}

async function runCases(source: YamlSource, options: TestOptions): Promise<CaseResult[]> {
  const checked = source.hasErrors ? undefined : await source.check(testFileSchema);
  if (!checked?.valid) return [];
  const { pipeline, cases } = checked.value;
  const project = await openProject(source, pipeline, options);
  if (!project) return [];
  try {
    const steps = await listSteps(project, source);
    for (const [index, testCase] of source.problems.some(({ file }) => file !== source.file) ? [] : cases.entries()) {
      checkCase(testCase, steps, project, (path, message) =>
        source.report({ severity: "error", path: ["cases", index, ...path], message }),
      );
    }
    if (source.problems.length > 0) return [];

    const results: CaseResult[] = [];
    for (const [index, testCase] of cases.entries()) {
      const { mismatches, ending } = await runCase(testCase, source.file, project);
      const failures = mismatches.map(({ path, message, difference }) => ({
        ...source.locate({ severity: "error", path: ["cases", index, ...path], message }),
        difference,
      }));
      results.push({ name: testCase.name, failures, ending });
    }
    return results;
  } finally {
    await project.engine.close();
  }
}
