import { defineConfig } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

// scripts/lab sets LAB_BUILD, and for the tests ODESTEP.
export default defineConfig({
  globalSetup: "./tests/host.ts",
  outputDir: resolve(process.env.LAB_BUILD ?? "../../build/lab", "test-results"),
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // No test depends on speed, so these only end one that hangs.
  timeout: 600_000,
  expect: { timeout: 180_000 },
  projects: [
    { name: "tests", testMatch: "*.test.ts" },
    { name: "bench", testMatch: "*.bench.ts" },
  ],
  use: {
    launchOptions: {
      executablePath: execFileSync("sh", ["-c", "command -v chromium"], {
        encoding: "utf8",
      }).trim(),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
