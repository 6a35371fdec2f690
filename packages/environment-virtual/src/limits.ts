const MB = 1024 * 1024;

export const LIMITS = {
  fileSystemBytes: 64 * MB,
  fileSystemEntries: 20_000,
  /** For a command's input, its output and each string that it builds. */
  textBytes: 16 * MB,
  workerHeapMb: 256,
  runSeconds: 600,
  commandsAtOnce: 4,
} as const;
