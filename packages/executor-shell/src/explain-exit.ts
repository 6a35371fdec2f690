import { constants } from "node:os";
import type { Invocation } from "./script-process.js";

const { SIGXCPU, SIGXFSZ, SIGKILL, SIGSEGV, SIGABRT, SIGTRAP } = constants.signals;

const OUT_OF_MEMORY =
  /out of memory|cannot allocate|memory exhausted|MemoryError|bad_alloc|Fatal process OOM|failed to (map segment|reserve|allocate)|allocation (of \d+ bytes )?failed|could not (reserve|allocate)/i;

/** Why a script probably failed, and the fix, where a limit or the set-up is the cause. */
export function explainExit(exitCode: number, stderr: string, seconds: number, invocation: Invocation): string {
  const { cpu_seconds, mem_bytes, file_bytes } = invocation.limits;
  const signal = exitCode - 128;
  if (signal === SIGXCPU || /CPU time limit exceeded/i.test(stderr)) {
    return `It used up its ${cpu_seconds} s of CPU time. If it needs more, raise cpu_seconds.`;
  }
  if (signal === SIGXFSZ || /File size limit exceeded|File too large|EFBIG/i.test(stderr)) {
    return `It tried to write a file of more than ${file_bytes} bytes. If it needs to, raise file_bytes.`;
  }
  const crashed = signal === SIGSEGV || signal === SIGABRT || signal === SIGTRAP;
  if (OUT_OF_MEMORY.test(stderr) || crashed) {
    const isNode =
      /\bnode(js)?\b/.test(invocation.interpreter.join(" ")) || /Fatal process|\bv8::|CodeRange/.test(stderr);
    const node = isNode && mem_bytes < 2 ** 31 ? " Node needs 1 to 2 GB just to start: try 2147483648." : "";
    const certainty = OUT_OF_MEMORY.test(stderr) ? "It ran" : "It crashed, and may have run";
    return `${certainty} out of memory in its ${mem_bytes} bytes of address space. If it needs more, raise mem_bytes.${node}`;
  }
  if (signal === SIGKILL && seconds >= cpu_seconds) {
    return `It was killed, perhaps for going past its ${cpu_seconds} s of CPU time. If it needs more, raise cpu_seconds.`;
  }
  if (exitCode === 127 && /not found|No such file/i.test(stderr)) {
    return "A program was not found. Scripts inherit no PATH: use a full path, or have an operator set PATH in the env of the script's allowlist entry.";
  }
  return "";
}
