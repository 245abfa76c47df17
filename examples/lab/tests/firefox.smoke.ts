// A short visit to every view in Firefox. Puppeteer drives it, since Playwright needs a Firefox of
// its own making.
import { expect, test } from "@playwright/test";
import { resolve } from "node:path";
import { launch, type Browser } from "puppeteer-core";

let browser: Browser;

test.beforeAll(async () => {
  browser = await launch({
    browser: "firefox",
    executablePath: resolve("../../build/browser/firefox"),
    defaultViewport: { width: 1280, height: 800 },
    // With reduced motion, the lab starts paused.
    extraPrefsFirefox: { "ui.prefersReducedMotion": 1 },
  });
});

test.afterAll(() => browser.close());

const isDrawn = (node: HTMLCanvasElement) =>
  !node.checkVisibility() ||
  node.getContext("2d")?.getImageData(0, 0, node.width, node.height).data.some(Boolean);

for (const view of [
  "pendulum",
  "equations",
  "springs",
  "trebuchet",
  "oscillators",
  "methods",
  "chaos",
]) {
  test(`${view} takes a typed value, runs, draws and undoes`, async () => {
    const page = await browser.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    const textOf = (selector: string) => page.$eval(selector, (node) => node.textContent);
    const press = (name: string) => page.click(`button::-p-text(${name})`);
    const field = view === "trebuchet" ? "input#field-l5" : "input#field-t";
    const value = () => page.$eval(field, (node) => node.value);

    await page.goto(`${process.env.LAB_URL}#view=${view}`);
    await page.waitForSelector(".readings dd", { timeout: 0 });
    const before = await value();
    await page.click(field, { count: 3 });
    await page.keyboard.type("4,5");
    await press("To the end");
    await expect.poll(() => textOf("[role=status]")).toContain("The run has reached its end.");
    expect(await value()).toBe("4.5");
    expect(await textOf(".theatre")).toContain(view === "trebuchet" ? "Shot 1" : "4.500");
    for (const canvas of await page.$$("canvas")) {
      await expect.poll(() => canvas.evaluate(isDrawn)).toBe(true);
    }

    await press("Undo");
    await expect.poll(value).toBe(before);
    expect(await textOf("[role=alert]")).toBe("");
    expect(faults).toEqual([]);
    await page.close();
  });
}
