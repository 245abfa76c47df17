import { resolve } from "node:path";
import { defineConfig } from "vite";
import { licences } from "./licences";

// scripts/lab says which build this is.
const build = resolve(process.env.LAB_BUILD ?? "../../build/lab");

export default defineConfig({
  // Relative addresses, so that the folder works under any path of any host.
  base: "./",
  resolve: { alias: { "@build": build } },
  plugins: [licences],
  build: {
    outDir: resolve(build, "site"),
    emptyOutDir: true,
    reportCompressedSize: false,
    // The page is one script, so this would only add code of Vite's own to the site.
    modulePreload: false,
  },
  preview: { host: "localhost" },
});
