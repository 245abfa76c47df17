import { resolve } from "node:path";
import { defineConfig } from "vite";

// scripts/lab says which build this is.
const build = resolve(process.env.LAB_BUILD ?? "../../build/lab");

export default defineConfig({
  // Relative addresses, so that the folder works under any path of any host.
  base: "./",
  resolve: { alias: { "@build": build } },
  build: { outDir: resolve(build, "site"), emptyOutDir: true, reportCompressedSize: false },
  preview: { host: "localhost" },
});
