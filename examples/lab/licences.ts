// Writes licences.txt into the site, with the licences of all the code that the site holds.
import { readFileSync } from "node:fs";
import type { Plugin } from "vite";

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");

// What engine/CMakeLists.txt compiles or links into the WebAssembly module.
const libraries = ["eigen", "fmt", "nlohmann-json", "emscripten", "musl", "llvm"];

/** Those of the npm packages that the page depends on, directly or not. */
function npmLicences(): string[] {
  const packages: Record<string, { version: string; dev?: boolean }> = JSON.parse(
    read("package-lock.json"),
  ).packages;
  return Object.entries(packages)
    .filter(([folder, { dev }]) => folder !== "" && !dev)
    .map(([folder, { version }]) => {
      const name = folder.split("node_modules/").at(-1);
      return `${name} ${version}\n${read(`${folder}/LICENSE`)}`;
    });
}

export const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const parts = [
      `${read("../../LICENSE")}\nThe odestep lab also holds code of the libraries below.\n`,
      ...libraries.map((name) => read(`../../licences/${name}.txt`)),
      ...npmLicences(),
    ];
    // A static host may name no encoding, and then the byte order mark tells it.
    const source = "\uFEFF" + parts.join(`\n${"=".repeat(80)}\n`);
    this.emitFile({ type: "asset", fileName: "licences.txt", source });
  },
};
