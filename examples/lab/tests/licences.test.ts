import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { test } from "./lab";

test("the page links to the licences of the code that it holds @phone", async ({ lab, page }) => {
  await lab.start("pendulum");
  const opened = page.waitForEvent("popup");
  await lab.touch(page.getByRole("link", { name: "Licences" }));
  const licences = await opened;
  await licences.waitForLoadState();
  const text = await licences.locator("body").innerText();
  await licences.close();

  const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const words of [
    "The odestep authors",
    // Eigen's licence asks that we say where its source is.
    "https://gitlab.com/libeigen/eigen",
    "Victor Zverovich",
    "Niels Lohmann",
    "The Emscripten Authors",
    "© 2005-2020 Rich Felker",
    "LLVM Exceptions",
    ...Object.keys(dependencies),
    "style-mod", // which CodeMirror brings along
    "Marijn Haverbeke",
  ]) {
    expect(text).toContain(words);
  }
});
