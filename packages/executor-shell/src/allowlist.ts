import type { AllowedScript, ShellSettings } from "./settings.js";

/** Why the script may not run on that environment. Undefined if it may. */
export function environmentRefusal({ name, environments = [] }: AllowedScript, id: string): string | undefined {
  if (environments.includes(id)) return undefined;
  const permitted = environments.length > 0 ? ` It permits: ${environments.join(", ")}.` : "";
  return `The script "${name}" may not run on the environment "${id}". An operator, not the pipeline's author, has to add it to the environments of the script's entry in security.shell_steps.allowed.${permitted}`;
}

/** The entry for a script, or the reason why no step may run it. */
export function findAllowed(settings: ShellSettings, script: string): AllowedScript | string {
  const operator = "An operator, not the pipeline's author, has to fix this:";
  if (settings.enabled !== true) {
    return `Shell steps are turned off. ${operator} set security.shell_steps.enabled to true in config.yaml.`;
  }
  const allowed = settings.allowed ?? [];
  const names = allowed.length > 0 ? `The approved scripts are: ${allowed.map(({ name }) => name).join(", ")}.` : "";
  return (
    allowed.find(({ name }) => name === script) ??
    `The script "${script}" is not on the allowlist. ${operator} add its name, path and sha256 to security.shell_steps.allowed in config.yaml. ${names}`.trim()
  );
}
