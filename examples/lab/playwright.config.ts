import { defineConfig } from "@playwright/test";
import { resolve } from "node:path";

// scripts/lab links the browser, and sets LAB_BUILD and ODESTEP.
export default defineConfig<object, { isPhone: boolean }>({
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
    { name: "phone", testMatch: "*.test.ts", grep: /@phone/, use: { isPhone: true } },
    { name: "firefox", testMatch: "*.smoke.ts" },
    { name: "bench", testMatch: "*.bench.ts" },
  ],
  use: {
    launchOptions: {
      executablePath: resolve("../../build/browser/chromium"),
      chromiumSandbox: process.getuid?.() !== 0,
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
