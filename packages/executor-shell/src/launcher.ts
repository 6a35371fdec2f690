import { shellQuote } from "@stepgate/process-group";
import type { ResourceLimits } from "./step-config.js";

interface LauncherOptions {
  /** Commands to run first. */
  readonly prepare?: string;
  /** A file to give as stdin, and to remove. The shell reads ahead on its own input, so that cannot carry the script's. */
  readonly inputFile?: string;
  readonly prlimit?: string;
}

/**
 * A program for the input of `/bin/sh`, which sets the limits and the variables and then becomes `"$@"`. Variables
 * travel this way because anyone on the machine can read a process's arguments.
 */
export function launcher(
  env: Readonly<Record<string, string>>,
  limits: ResourceLimits,
  { prepare = "", inputFile, prlimit = "/usr/bin/prlimit" }: LauncherOptions = {},
): string {
  const cpu = Math.ceil(limits.cpu_seconds);
  const exports = Object.entries(env).map(([name, value]) => `export ${shellQuote(`${name}=${value}`)}`);
  const input = inputFile && shellQuote(inputFile);
  // The hard CPU limit is a second later, so that the script gets SIGXCPU, which tells why it died.
  // prlimit is exact to the byte. ulimit counts in blocks, and macOS refuses or ignores its -v.
  // The braces make the shell read all of this before it runs any.
  return `{
${prepare}
${input ? `exec 9<${input} && command -p rm -f ${input} || exit 126` : ""}
if [ -x ${prlimit} ]; then
  set -- ${prlimit} --cpu=${cpu}:${cpu + 1} --as=${limits.mem_bytes} --fsize=${limits.file_bytes} --core=0 -- "$@"
else
  ulimit -c 0 && ulimit -t ${cpu + 1} && ulimit -S -t ${cpu} && ulimit -f ${Math.floor(limits.file_bytes / 512)} || exit 126
  if [ -d /System/Library ]; then ulimit -v ${kilobytes(limits)} 2>/dev/null; else ulimit -v ${kilobytes(limits)} || exit 126; fi
fi
unset PWD OLDPWD SHLVL _
${exports.join("\n")}
exec "$@" ${input ? "<&9 9<&-" : "</dev/null"}
}
`;
}

function kilobytes(limits: ResourceLimits): number {
  return Math.floor(limits.mem_bytes / 1024);
}
