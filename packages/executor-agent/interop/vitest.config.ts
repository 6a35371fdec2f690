import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL(".", import.meta.url)),
    include: ["*.interop.ts"],
    reporters: "verbose",
    testTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 20 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
