// The lab as a user sees it, and the native program to compare it with.
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";

export type Table = Record<string, string>[];

export const linkTo = (scenario: object) =>
  `#scenario=${encodeURIComponent(JSON.stringify(scenario))}`;

export class Lab {
  readonly status: Locator;
  readonly alert: Locator;

  constructor(
    readonly page: Page,
    readonly isPhone = false,
  ) {
    this.status = page.getByRole("status");
    this.alert = page.getByRole("alert");
  }

  async visit(hash: string): Promise<void> {
    await this.page.goto(process.env.LAB_URL + hash);
    await expect(this.reading("Time")).toBeVisible();
    await this.settle();
  }

  /** Waits until the scenario is on show, by giving it a title of its own. */
  async open(scenario: Record<string, unknown> & { lab?: object }): Promise<void> {
    const title = `Setup ${Math.random()}`;
    await this.visit(linkTo({ ...scenario, lab: { ...scenario.lab, title } }));
    await expect(this.page.getByRole("heading", { name: title })).toBeVisible();
    await this.settle();
  }

  /** Waits until no change is under way. */
  async settle(): Promise<void> {
    await this.page.waitForFunction(() => !document.querySelector("main [aria-busy=true]"));
  }

  reading(name: string): Locator {
    return this.page.locator(`dt:text-is("${name}") + dd`);
  }

  async number(name: string): Promise<number> {
    return parseFloat((await this.reading(name).innerText()).replaceAll(",", ""));
  }

  /** Opens a view with its first preset. */
  async start(view: string): Promise<void> {
    await this.visit(`#view=${view}`);
    await expect(this.page.locator(`nav [href="#view=${view}"]`)).toHaveAttribute("aria-current");
    await this.choose("Preset", "0");
  }

  /** Opens a view in a new page, which has no shots and no history. */
  async startAfresh(view: string): Promise<void> {
    await this.page.goto("about:blank");
    await this.visit(`#view=${view}`);
  }

  /** By the start of its label. */
  field(label: string): Locator {
    return this.page.getByRole("textbox", { name: new RegExp(`^${label}`) });
  }

  /** With a finger on a phone, and otherwise with the mouse, whose press lasts this long. */
  async touch(node: Locator, milliseconds = 0): Promise<void> {
    await (this.isPhone ? node.tap() : node.click({ delay: milliseconds }));
  }

  /** Leaves the cursor in the field. */
  async type(label: string, text: string): Promise<void> {
    await this.touch(this.field(label));
    await this.field(label).fill(text);
  }

  /** Types, and leaves the field. */
  async enter(label: string, text: string): Promise<void> {
    await this.field(label).fill(text);
    await this.field(label).blur();
    await this.settle();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async choose(label: string, option: string | { label: string }): Promise<void> {
    await this.page.getByRole("combobox", { name: label, exact: true }).selectOption(option);
    await this.settle();
  }

  async press(name: string | RegExp): Promise<void> {
    await this.touch(this.button(name));
    await this.settle();
  }

  async finish(ending: string | RegExp = "The run has reached its end."): Promise<void> {
    await this.press("To the end");
    await expect(this.status).toContainText(ending);
  }

  /** The text of the scenario file. */
  save(): Promise<string> {
    return this.download("Save scenario");
  }

  async saved() {
    return JSON.parse(await this.save());
  }

  async table(): Promise<Table> {
    return readTable(await this.download("Export CSV"));
  }

  async upload(text: string | Buffer, name = "shared.json"): Promise<void> {
    const chooser = this.page.waitForEvent("filechooser");
    await this.press("Open scenario");
    await (
      await chooser
    ).setFiles({ name, mimeType: "application/json", buffer: Buffer.from(text) });
  }

  async download(button: string): Promise<string> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
    return readFile(await file.path(), "utf8");
  }
}

/**
 * The tests share one page, since to compile the library for each would take most of their time.
 * A test fails if the page throws, or asks for anything outside its own folder.
 */
export const test = base.extend<{ lab: Lab }, { isPhone: boolean; sharedPage: Page }>({
  isPhone: [false, { option: true, scope: "worker" }],
  sharedPage: [
    // With reduced motion, the lab starts paused.
    async ({ browser, isPhone }, use) =>
      use(await browser.newPage({ reducedMotion: "reduce", hasTouch: isPhone, isMobile: isPhone })),
    { scope: "worker" },
  ],
  page: async ({ sharedPage: page, isPhone }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("request", (request) => {
      if (!request.url().startsWith(process.env.LAB_URL as string)) faults.push(request.url());
    });
    await page.setViewportSize(
      isPhone ? { width: 360, height: 700 } : { width: 1280, height: 800 },
    );
    await use(page);
    await page.removeAllListeners();
    expect(faults).toEqual([]);
  },
  lab: async ({ page, isPhone }, use) => {
    const lab = new Lab(page, isPhone);
    await use(lab);
    await lab.press("Reset");
    await lab.choose("Speed", "1");
  },
});

/** What `odestep` prints, with the scenario on its standard input. */
export function odestep(words: string, scenario = ""): string {
  const options = { input: scenario, encoding: "utf8", maxBuffer: 2 ** 26 } as const;
  const { status, stdout, stderr } = spawnSync(
    process.env.ODESTEP as string,
    words.split(" "),
    options,
  );
  expect([0, 1], stderr).toContain(status);
  return stdout;
}

export const nativeRun = (scenario: string, flags = "") =>
  JSON.parse(odestep(`run - --json ${flags}`.trim(), scenario));

export const nativeTable = (scenario: string, every: number, flags = "") =>
  readTable(odestep(`run - --csv - --every ${every} ${flags}`.trim(), scenario));

function readTable(text: string): Table {
  const [header, ...rows] = text
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((cells) => Object.fromEntries(header.map((name, i) => [name, cells[i]])));
}

/** In every column of the native table. The tolerance allows for another compiler's rounding. */
export function expectSameTable(ours: Table, native: Table, about = ""): void {
  expect(native.length, about).toBeGreaterThan(2);
  expect(ours.length, about).toBe(native.length);
  let worst = 0;
  native.forEach((row, i) => {
    for (const [name, cell] of Object.entries(row)) {
      const [a, b] = [parseFloat(ours[i][name]), parseFloat(cell)];
      worst = Math.max(worst, Math.abs(a - b) / (1 + Math.abs(b)));
    }
  });
  expect(worst, about).toBeLessThan(1e-9);
}

/** The place at these shares of an element's width and height, on the page. */
export async function placeIn(
  node: Locator,
  across: number,
  down: number,
): Promise<[number, number]> {
  await node.scrollIntoViewIfNeeded();
  const { x = 0, y = 0, width = 0, height = 0 } = (await node.boundingBox()) ?? {};
  return [x + across * width, y + down * height];
}

/** How opaque a canvas is at these shares of its width and height, from 0 to 255. */
export function inkAt(canvas: Locator, across: number, down: number): Promise<number> {
  return canvas.evaluate(
    (node: HTMLCanvasElement, [x, y]) =>
      node.getContext("2d")?.getImageData(x * node.width, y * node.height, 1, 1).data[3] ?? 0,
    [across, down],
  );
}
