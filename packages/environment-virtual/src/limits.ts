const MB = 1024 * 1024;

export const LIMITS = {
  fileSystemBytes: 64 * MB,
  fileSystemEntries: 20_000,
  /** For a command's input, its output and each string that it builds. */
  textBytes: 16 * MB,
  workerHeapMb: 256,
  runSeconds: 600,
  /** A loop that prints gets slower with each round, so an endless one needs a low cap to end soon. */
  commandsInScript: 25_000,
  commandsAtOnce: 4,
} as const;
