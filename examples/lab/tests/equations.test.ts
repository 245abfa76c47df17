// The view of typed equations.
import { expect } from "@playwright/test";
import { readFileSync, readdirSync } from "node:fs";
import { expectSameTable, linkTo, nativeRun, nativeTable, placeIn, test, type Lab } from "./lab";

const decay = "k = 2\nx' = -k*x\nx(0) = 1";
const gallery = (name: string) => readFileSync(`../equations/${name}`, "utf8");

const editorOf = (lab: Lab) => lab.field("Equations");
const faultOf = (lab: Lab) => lab.page.locator(".editor .fault");
const expectText = (lab: Lab, text: string) =>
  expect(editorOf(lab).locator(".cm-line")).toHaveText(text.split("\n"));

/** Any button commits the text, which spares the wait for a pause in the typing. */
async function write(lab: Lab, text: string): Promise<void> {
  await editorOf(lab).fill(text);
  await lab.press("To the end");
}

const expectValue = (lab: Lab, name: string, value: number) =>
  expect.poll(() => lab.number(`Value of ${name}`)).toBeCloseTo(value, 5);

test("three typed lines give a plot, and their keys leave the player alone @phone", async ({
  lab,
  page,
}) => {
  await page.goto("about:blank");
  await lab.visit("");
  const tab = page.getByRole("link", { name: "Equations" });
  await expect(tab).toBeInViewport();
  await lab.touch(tab);
  await lab.press("Clear");
  const text = "s = 0.1\nE' = -s*E # Rest\nE(0) = 1";
  await page.keyboard.type(text);
  await expectValue(lab, "E", Math.exp(-0.1 * 20));
  await expectText(lab, text);
  await expect(page.locator(".stage .plot canvas")).toBeInViewport({ ratio: 0.5 });
  await expect(editorOf(lab)).toBeFocused();
  await expect(editorOf(lab)).toHaveAttribute("autocapitalize", "off");
  await expect(editorOf(lab)).toHaveAttribute("autocorrect", "off");
});

test("a mistake is marked where it is, and its text outlasts every way of leaving @phone", async ({
  lab,
  page,
}) => {
  await lab.open({ equations: decay, t: 1 });
  // The italic k is one character, and two units of UTF-16.
  const broken = "k = 3\nx' = -𝑘*x + drag\nx(0) = 1";
  await write(lab, broken);
  await expect(faultOf(lab)).toContainText("line 2, column 13: drag is not defined");
  await expectValue(lab, "x", Math.exp(-2));

  const expectMarked = async () => {
    await expectText(lab, broken);
    await expect(page.locator(".cm-lintRange-error")).toHaveText("drag");
    await lab.settle();
  };
  await expectMarked();
  await lab.choose("Preset", { label: "An epidemic" });
  await expect(faultOf(lab)).toBeEmpty();
  await lab.press("Undo");
  await expectMarked();
  await page.goBack();
  await expectText(lab, decay);
  await page.goForward();
  await expectMarked();
  await lab.touch(page.getByRole("link", { name: "Oscillators" }));
  await expect(editorOf(lab)).toBeHidden();
  await lab.touch(page.getByRole("link", { name: "Equations" }));
  await expectMarked();
  expect(nativeRun(await lab.save()).values.x).toBeCloseTo(Math.exp(-2), 8);

  await write(lab, decay);
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
  expect((await lab.saved()).lab.draft).toBeNull();
});

test("a slider overrides the text until it is taken back, or the text is edited @phone", async ({
  lab,
  page,
}) => {
  const text = (k: number, start = 1) =>
    `k = ${k}\nc = k/2\nbeta = 0\nx' = c*x + beta\nx(0) = ${start}`;
  await lab.open({ equations: text(-1), t: 1 });
  const slider = (name: string) => page.getByRole("slider", { name: `Slider: ${name}` });
  const note = page.locator(".editor .overrides");
  await slider("k").press("Home");
  await expectValue(lab, "x", Math.exp(-1));
  await expect(lab.field("c$")).toHaveValue("-1");
  await expect(note).toContainText("k = -2");
  expect((await lab.saved()).parameters).toEqual({ k: -2 });

  await write(lab, text(-1, 3));
  await expectValue(lab, "x", 3 * Math.exp(-1));
  await write(lab, text(-4, 3));
  await expectValue(lab, "x", 3 * Math.exp(-2));
  await expect(note).toBeEmpty();

  await slider("beta").press("End");
  await expectValue(lab, "x", 0.5 + 2.5 * Math.exp(-2));
  await lab.press("Take beta from the text");
  await expectValue(lab, "x", 3 * Math.exp(-2));
});

test("a slider's thumb follows the first press @phone", async ({ lab, page, isPhone }) => {
  await lab.open({ equations: decay, t: 1 });
  await write(lab, "k = 2\nx'' = -k*x\nx(0) = 1");
  const slider = page.getByRole("slider", { name: "Slider: k" });
  for (const [leaveCursor, across] of [
    [() => lab.touch(editorOf(lab)), 0.15],
    [() => lab.type("x\\(0", "2"), 0.85],
  ] as const) {
    await leaveCursor();
    const place = await placeIn(slider, across, 0.5);
    await (isPhone ? page.touchscreen.tap(...place) : page.mouse.click(...place));
    await lab.settle();
    // The slider has 200 notches, from 0 to 5.
    const share = Number(await lab.field("k$").inputValue()) / 5;
    expect(share).toBeCloseTo(across, 1);
    await expect(slider).toHaveValue(String(Math.round(200 * share)));
  }
});

test("a tap on the vector field sets the start @phone", async ({ lab, page, isPhone }) => {
  await lab.open({ equations: "u'' = -u\nu(0) = 1", t: 7, lab: { phase: ["u'", "u"] } });
  const field = page.getByRole("application", { name: "Vector field" });
  const place = await placeIn(field, 0.75, 0.75);
  await (isPhone ? page.touchscreen.tap(...place) : page.mouse.click(...place));
  await expect(lab.status).toHaveText("The run has reached its end.");
  const { u, "u'": rate } = (await lab.saved()).initial;
  expect([rate > 0.4, u < -0.4]).toEqual([true, true]);
  await expectValue(lab, "u", u * Math.cos(7) + rate * Math.sin(7));

  await write(lab, "u' = w\n0 = w + u\nu(0) = 1\nw(0) = 0");
  await expect(page.getByRole("img", { name: "Phase plot" })).toBeVisible();
  await expect(field).toBeHidden();
  await expectValue(lab, "u", Math.exp(-7));
});

test("a Lagrangian's bob is drawn where it is, and the user picks what is shown", async ({
  lab,
  page,
}) => {
  // With no gravity it goes round at one radian in a unit of time, from below to the right.
  const equations = "x = sin(a)\ny = -cos(a)\nlagrangian: (x'^2 + y'^2)/2\na(0) = 0\na'(0) = 1";
  await lab.open({ equations, t: Math.PI / 2, lab: { trail: false } });
  await expect(lab.field("Points")).toHaveValue("0, 0; x, y");
  const drawing = page.getByRole("img", { name: "The points" });
  /** By its first blue pixel. */
  const sidesOfBob = () =>
    drawing.evaluate((node: HTMLCanvasElement) => {
      const { width, height } = node;
      const data = node.getContext("2d")?.getImageData(0, 0, width, height).data ?? [];
      const first = data.findIndex((blue, i) => i % 4 === 2 && blue - data[i - 2] > 150) >> 2;
      return [
        first % width > width / 2 ? "right" : "left",
        first / width > height / 2 ? "low" : "high",
      ];
    });
  await expect.poll(sidesOfBob).toEqual(["left", "low"]);
  await lab.finish();
  await expect.poll(sidesOfBob).toEqual(["right", "high"]);

  await lab.enter("Time plots", "z");
  await expect(page.getByText("z is none of a, a', x, y, energy")).toBeVisible();
  await lab.enter("Time plots", "x a’; energy");
  await lab.choose("Phase plot, up", "y");
  await lab.enter("Points", "none");
  await expect(drawing).toBeHidden();
  await expectValue(lab, "x", 1);
  await expect(page.locator(".legend:not(:empty)")).toHaveText(["xa'", "energy"]);
  const picks = { plots: [["x", "a'"], ["energy"]], phase: ["a", "y"], points: [] };
  expect((await lab.saved()).lab).toMatchObject(picks);
  await write(lab, decay);
  expect((await lab.saved()).lab).toMatchObject({ plots: null, phase: null, points: null });
});

test("the presets are the gallery, and the command line agrees with the table", async ({
  lab,
  page,
}) => {
  await lab.start("equations");
  await expect(page.locator("#preset option:enabled")).toHaveCount(
    readdirSync("../equations").length,
  );
  await lab.choose("Preset", { label: "A ball with drag" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("A ball with drag");
  expect((await lab.saved()).equations).toBe(gallery("bouncing_ball.eqs"));
  await lab.enter("g$", "12");
  await lab.finish("An event has stopped the run.");
  const [ours, native] = [await lab.table(), nativeTable(await lab.save(), 0.001)];
  expect(Object.keys(ours[0])).toEqual(Object.keys(native[0]));
  expectSameTable(ours, native);
});

test("the menu names a changed preset only while the text has its title", async ({ lab, page }) => {
  await lab.start("equations");
  const chosen = page.locator("#preset option:checked");
  await write(lab, `${gallery("van_der_pol.eqs")}\nextra = 1`);
  await expect(chosen).toHaveText("Van der Pol's oscillator, changed");
  await lab.press("Clear");
  await expect(chosen).toHaveText("Your own setup");
  await write(lab, decay);
  await expect(chosen).toHaveText("Your own setup");

  await lab.choose("Preset", "0");
  await write(lab, decay);
  await expect(chosen).toHaveText("Your own setup");
});

test("a plain file opens however it was saved, also with a mistake", async ({ lab, page }) => {
  await lab.open({ model: "circle" });
  const text = (k: number) => `# Zerfall\nλ = ${k}\nx' = −λ·x\nx(0) = 1`;
  const saved = (k: number) => `\uFEFF${text(k).replaceAll("\n", "\r\n")}`;
  const files = [
    Buffer.from(saved(0)),
    Buffer.from(saved(1), "utf16le"),
    Buffer.from(saved(2), "utf16le").swap16(),
  ];
  for (const [k, file] of files.entries()) {
    await lab.upload(file, k === 0 ? "decay.txt" : "decay.eqs");
    await expect(lab.field("λ")).toHaveValue(String(k));
  }
  expect(await lab.download("Save as .eqs")).toBe(text(2));

  await lab.upload("x' = 2x\nx(0) = 1", "broken.eqs");
  await expect(faultOf(lab)).toContainText("line 1, column 7");
  await page.reload();
  await expectText(lab, "x' = 2x\nx(0) = 1");
});

test("names and comments stay text, whatever they mean to JavaScript", async ({ lab, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const equations = `# ${markup}\n__proto__ = 1\nlist_from = 1\nconstructor' = __proto__*list_from\nconstructor(0) = 0`;
  await lab.visit(linkTo({ equations, t: 1 }));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await lab.enter("__proto__", "3");
  await lab.enter("list_from", "2");
  await expectValue(lab, "constructor", 6);
  expect(nativeRun(await lab.save()).values.constructor).toBeCloseTo(6, 9);
  await expect(page.locator("main img[src=x]")).toHaveCount(0);
});

test("what is too large, fails or names nothing gets its reason", async ({ lab, page }) => {
  await lab.open({ equations: "x' = x^2\nx(0) = 1", t: 2, method: "tsit5", rtol: 1e-4 });
  await lab.finish(/^Stopped at t = (1|0\.9999)/);
  await write(lab, `${decay}\n# ${"long ".repeat(4000)}`);
  await expect(faultOf(lab)).toContainText("up to 20,000 characters");
  const many = Array.from({ length: 300 }, (_, i) => `p${i} = 1\n`).join("");
  for (const [scenario, reason] of [
    [{ equations: many + decay }, "up to 300 parameters"],
    [{ equations: decay, lab: { plots: [["k"]] } }, "plots must be"],
    [{ equations: decay, lab: { phase: ["x"] } }, "phase must be"],
    [{ equations: decay, lab: { points: [["x", "y"]] } }, "points must be"],
    [{ equations: decay, lab: { draft: 1 } }, "draft must be"],
    [{ equations: decay, lab: { view: "methods" } }, "cannot show equations"],
  ] as const) {
    await page.evaluate((hash) => (location.hash = hash), linkTo(scenario));
    await expect(lab.alert).toContainText(reason);
  }
});
