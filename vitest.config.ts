import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages,apps}/*/test/**/*.test.ts"],
    // Generous, because tests start real processes and servers; speed belongs to the benchmarks.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    maxWorkers: 2,
    // Workspace packages load as Node loads them, from their built files.
    server: { deps: { external: [/\/dist\//] } },
  },
});
