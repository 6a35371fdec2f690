import type { CommandRequest } from "@stepgate/environments";
import { shellQuote } from "@stepgate/process-group";

/**
 * All that the login shell sees, whichever shell it is. The real script follows on stdin up to a NUL, which keeps
 * variables out of `ps`. Bash reads a pipe byte by byte, so the rest of stdin is left for the command.
 */
export const READ_SCRIPT = `exec bash --norc -c 'IFS= read -r -d "" script && eval "$script"'`;

/** What a script prints in place of a process id if it cannot enter its directory. */
export const NO_DIRECTORY = "no-directory";

/** Runs the command in a process group of its own, and prints `marker` and the group's id first. */
export function commandScript(request: CommandRequest, marker: string): string {
  // Closing a channel kills nothing, so a watcher kills the group once sshd's process for this connection is gone.
  // It is not started where that process cannot be seen.
  return `${enter(request, marker)}
exec 3>&2 2>/dev/null
set -m
(printf '${marker}%s;' "\${BASHPID:-$(exec sh -c 'echo $PPID')}"; ${become(request)} 2>&3 3>&-) &
group=$!
connected() { kill -0 $PPID || [ -d /proc/$PPID ]; }
(connected || exit; while connected; do sleep 1; done; kill -9 -$group) </dev/null >/dev/null 3>&- &
set +m
wait $group
code=$?
kill -9 -$group -$!
exit $code`;
}

/** For a file, because a terminal's input cannot carry a script. sshd has made its shell the leader of a session. */
export function terminalScript(request: CommandRequest, marker: string): string {
  return `rm -f -- "$0"
${enter(request, marker)}
printf '${marker}%s;' $$
${become(request)}
`;
}

function enter({ cwd }: CommandRequest, marker: string): string {
  return `cd -- ${shellQuote(cwd)} 2>/dev/null || { printf '${marker}${NO_DIRECTORY};'; exit 1; }`;
}

function become({ command, env = {} }: CommandRequest): string {
  const exports = Object.entries(env).map(([name, value]) => `export ${shellQuote(`${name}=${value}`)}; `);
  return `${exports.join("")}exec -a bash "$BASH" --norc -c ${shellQuote(command)}`;
}
