import type { AllowedScript, ShellSettings } from "./settings.js";

/** Why the script may not run on that environment. Undefined if it may. */
export function environmentRefusal({ name, environments = [] }: AllowedScript, id: string): string | undefined {
  if (environments.includes(id)) return undefined;
  const permitted = environments.length > 0 ? ` It permits: ${environments.join(", ")}.` : "";
  return `The script "${name}" may not run on the environment "${id}". An operator, not the pipeline's author, has to add it to the environments of the script's entry in security.shell_steps.allowed.${permitted}`;
}

/** The advice for an executor that a program made, which reads no config file. */
export function adviceInCode(what: string): string {
  return `This ShellExecutor was made in code, so it does not read config.yaml. ${what} in its constructor. Or leave it out, and pass your own executors as "extraExecutors": the installed one is then used.`;
}

/** The entry for a script, or the reason why no step may run it. */
export function findAllowed(settings: ShellSettings, script: string, readsConfig: boolean): AllowedScript | string {
  const operator = "An operator, not the pipeline's author, has to fix this:";
  if (settings.enabled !== true) {
    const fix = `${operator} set security.shell_steps.enabled to true in config.yaml.`;
    return `Shell steps are turned off. ${readsConfig ? fix : adviceInCode('An operator has to set "enabled: true"')}`;
  }
  const allowed = settings.allowed ?? [];
  const names = allowed.length > 0 ? `The approved scripts are: ${allowed.map(({ name }) => name).join(", ")}.` : "";
  const fix = readsConfig
    ? `${operator} add its name, path and sha256 to security.shell_steps.allowed in config.yaml.`
    : adviceInCode('An operator has to add its name, path and sha256 to "allowed"');
  return (
    allowed.find(({ name }) => name === script) ??
    `The script "${script}" is not on the allowlist. ${fix} ${names}`.trim()
  );
}
