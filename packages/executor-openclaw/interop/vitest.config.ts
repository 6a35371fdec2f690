import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    include: ["*.interop.ts"],
    globalSetup: "./install.ts",
    reporters: "verbose",
    // OpenClaw can take over a minute to start, and one test restarts it.
    testTimeout: 400_000,
    hookTimeout: 400_000,
    expect: { poll: { timeout: 180_000, interval: 100 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
