/**
 * A POSIX shell command that kills a process group and, where there is a /proc, the rest of the session that it leads.
 * A shell on a terminal puts each job in a group of its own, so the group alone would miss them.
 */
export function killSessionCommand(leader: number): string {
  if (!Number.isInteger(leader) || leader < 2) throw new Error(`${leader} cannot be the leader of a session.`);
  return `exec 2>/dev/null
kill -9 -${leader}
for file in /proc/[0-9]*/stat; do
  read -r line < "$file" || continue
  set -- \${line##*) }
  [ "$4" != ${leader} ] || kill -9 "\${line%% *}"
done`;
}
