// Links, scenario files and presets.
import { expect } from "@playwright/test";
import { readFileSync, readdirSync } from "node:fs";
import { linkTo, nativeRun, test } from "./lab";

const markup = `<img src=x onerror="document.title='run'"><b>bold</b>`;

test("a link and a file each restore the setup, whose text stays text", async ({ lab, page }) => {
  await lab.start("pendulum");
  await lab.enter("Title", markup);
  await lab.enter("Gravity", "1.62");
  await page.getByRole("checkbox", { name: "Full trace" }).uncheck();
  await lab.choose("Method", "newmark");
  await lab.enter("Of newmark: 0.25", "0.3");
  const file = await lab.save();
  await lab.press("Copy link");
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await expect(page).toHaveURL(link);

  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  expect(await lab.save()).toBe(file);

  await page.getByRole("link", { name: "Trebuchet" }).press("Enter");
  await expect(lab.reading("Range")).toBeVisible();
  await lab.upload(`\uFEFF${file}`);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  expect(await lab.save()).toBe(file);
  await expect(page.locator("main img[src], h1 b")).toHaveCount(0);
});

test("a broken link or file gives a message, and leaves the page working", async ({
  lab,
  page,
}) => {
  const good = { model: "pendulum", t: 0.1 };
  await page.goto("about:blank");
  await lab.visit(linkTo(good).slice(0, -5));
  await expect(lab.alert).toContainText("This link cannot be opened");
  for (const [hash, reason] of [
    ["#scenario=%7", "incomplete"],
    ["#scenario=%7B%E0%7D", "garbled"],
    ["#nonsense", "must go on with"],
    ["#view=orrery", 'no view "orrery"'],
    [linkTo({ ...good, format: 2 }), "format 2 is newer"],
    [linkTo({ model: "<img src=x>" }), "<img src=x>"],
    [linkTo({ ...good, lab: { "<img src=x>": 1 } }), 'no option "<img src=x>"'],
    [linkTo({ ...good, lab: { twin: "yes" } }), "twin must be true or false"],
    [linkTo({ ...good, lab: { view: "trebuchet" } }), "cannot show pendulum"],
    [linkTo({ ...good, lab: [] }), "lab must be an object"],
    [linkTo({ ...good, parameters: { n: 2000 } }), "from 1 to 1000"],
    [linkTo({ ...good, t: -1 }), "runs forwards"],
    [`#scenario=${"[".repeat(1000)}`, "nested more than 8"],
    [`#scenario=${"0".repeat(500_000)}`, "longer than 500,000"],
  ]) {
    await page.evaluate((text) => (location.hash = text), hash);
    await expect(lab.alert).toContainText(reason);
    await expect(lab.alert.locator("img")).toHaveCount(0);
  }
  for (const [text, reason] of [
    ["", "empty"],
    [Buffer.from([0x7b, 0xe9, 0x7d]), "not text in UTF-8"],
    [" ".repeat(4 * 2 ** 20 + 1), "larger than 4 MiB"],
  ] as const) {
    await lab.upload(text, "<img src=x>.json");
    await expect(lab.alert).toContainText(reason);
    await expect(lab.alert).toContainText("<img src=x>.json");
  }
  await lab.enter("End time", "0.1");
  await lab.finish();
});

test("the command line's samples and the links of format 1 open as they are", async ({
  lab,
  page,
}) => {
  // These must open in every release. Add lines to the file, and never change one.
  for (const hash of readFileSync("tests/format_1_links.txt", "utf8").trim().split("\n")) {
    const stored = JSON.parse(decodeURIComponent(hash.slice("#scenario=".length)));
    await lab.visit(hash);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(stored.lab.title);
    expect(JSON.parse(await lab.save())).toMatchObject(stored);
  }
  for (const name of readdirSync("../scenarios")) {
    const text = readFileSync(`../scenarios/${name}`, "utf8");
    await lab.enter("Title", "before");
    await lab.upload(text);
    await expect(lab.field("Title"), name).toHaveValue("");
    expect(nativeRun(await lab.save()), name).toEqual(nativeRun(text, "--allow-instability"));
  }
});

test("every preset opens, and fits a phone", async ({ lab, page }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  await lab.visit("");
  for (const tab of await page.getByRole("navigation").getByRole("link").all()) {
    await tab.click();
    await expect(tab).toHaveAttribute("aria-current", "page");
    for (const label of await page.locator("#preset option:enabled").allTextContents()) {
      await lab.choose("Preset", { label });
      await expect(lab.alert, label).toBeEmpty();
      await expect(lab.status, label).not.toContainText(/fail|Stopped|No shot/);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), label).toBe(360);
    }
  }
});

test("a reloaded preset keeps its name", async ({ lab, page }) => {
  await lab.start("springs");
  await expect(page).toHaveURL(/#view=springs$/);
  await lab.choose("Preset", "1");
  await expect(page).toHaveURL(/#scenario=/);
  const link = new URL(page.url()).hash;
  await lab.start("oscillators");
  await lab.visit(link);
  await expect(page.getByRole("combobox", { name: "Preset" })).toHaveValue("1");
});
