import { expect } from "@playwright/test";
import { expectSameTable, inkAt, nativeRun, nativeTable, odestep, placeIn, test } from "./lab";

test("a pendulum that is set up, played, paused and stepped is the native program's", async ({
  lab,
  page,
}) => {
  await lab.start("pendulum");
  await lab.enter("Number of links", "2");
  await lab.enter("Mass", "2, 0.5");
  await lab.enter("Length", "1 0.7");
  await lab.enter("End time", "100");
  await lab.choose("Speed", "0.1");
  await lab.press("Play");
  await expect.poll(() => lab.number("Time")).toBeGreaterThan(0.01);
  await lab.press("Pause");
  await lab.press("Reset");
  await expect(lab.reading("Time")).toHaveText("0.000 s");

  await lab.enter("End time", "2");
  await page.getByRole("heading", { level: 1 }).click();
  await page.keyboard.press("s");
  await expect(lab.reading("Steps")).not.toHaveText("0");
  await page.keyboard.press("e");
  await expect(lab.status).toHaveText("The run has reached its end.");
  const [file, table] = [await lab.save(), await lab.table()];
  expect(JSON.parse(file).parameters).toMatchObject({ m: [2, 0.5], l: [1, 0.7] });
  expectSameTable(table, nativeTable(file, 0.01));
  expect(await lab.number("Energy")).toBeCloseTo(nativeRun(file).energy, 3);

  const [own, twin] = [nativeRun(file), nativeRun(file, "--set q[1]=2.500001")];
  const differences = ["q", "v"].flatMap((part) => [0, 1].map((i) => own[part][i] - twin[part][i]));
  expect(Number(table[200].twin_gap) / Math.hypot(...differences)).toBeCloseTo(1, 4);
});

test("every method of the native program takes the same steps here, in spite of pauses", async ({
  lab,
  page,
}) => {
  const listed: { name: string; adaptive: boolean }[] = JSON.parse(odestep("list --json")).methods;
  await lab.open({ model: "pendulum", initial: { q: [2, 2.5] }, t: 0.6, rtol: 1e-4 });
  const menu = page.getByRole("combobox", { name: "Method" });
  const offered = await menu.evaluate((node: HTMLSelectElement) =>
    [...node.options].map((o) => o.value),
  );
  expect(offered).toEqual(listed.map((method) => method.name));

  // A run pauses for each of its samples. The adaptive methods go first, to keep the tolerance.
  const file = await lab.save();
  for (const { name, adaptive } of listed.toSorted((a, b) => +b.adaptive - +a.adaptive)) {
    await lab.choose("Method", name);
    await page.keyboard.press("e");
    await expect(lab.status).toHaveText("The run has reached its end.");
    const native = nativeRun(file, `--method ${name} ${adaptive ? "" : "--step 0.01"}`);
    expect([await lab.number("Steps"), await lab.number("Energy")], name).toEqual([
      native.steps,
      Number(native.energy.toPrecision(6)),
    ]);
  }
});

test("an implicit method keeps its Jacobian and its predictor over a pause", async ({ lab }) => {
  await lab.open({
    model: "pendulum",
    initial: { q: [2, 2.5] },
    t: 2,
    method: "radau5",
    rtol: 1e-3,
  });
  await lab.finish();
  expectSameTable(await lab.table(), nativeTable(await lab.save(), 0.01));
});

test("a bob can be dragged, and the start drawn at random", async ({ lab, page }) => {
  await lab.open({ model: "pendulum", initial: { q: [0, 0] }, t: 1 });
  const picture = page.getByRole("img", { name: "The pendulum" });
  const { width = 1, height = 1 } = (await picture.boundingBox()) ?? {};
  // The picture is 2.16 times the pendulum's length high, about the pivot.
  const at = (x: number, y: number) =>
    [0.5 + (x / 4.32) * (height / width), 0.5 - y / 4.32] as const;
  await expect.poll(() => inkAt(picture, ...at(0.05, -2))).toBe(255);
  await page.mouse.move(...(await placeIn(picture, ...at(0, -2))));
  await page.mouse.down();
  await page.mouse.move(...(await placeIn(picture, ...at(1.2, 0.7))), { steps: 4 });
  await page.mouse.up();
  await expect.poll(() => inkAt(picture, ...at(1.25, 0.7))).toBe(255);
  await lab.settle();
  const { q } = JSON.parse(await lab.save()).initial;
  expect(Math.sin(q[0]) + Math.sin(q[1])).toBeCloseTo(1.2, 1);
  expect(-Math.cos(q[0]) - Math.cos(q[1])).toBeCloseTo(0.7, 1);

  await lab.press("Random start");
  expect(JSON.parse(await lab.save()).initial.q).not.toEqual(q);
});

test("a run stops where the native one does when the energy passes its margin", async ({ lab }) => {
  await lab.open({ model: "pendulum", initial: { q: [2, 2.5] }, method: "euler", step: 0.002 });
  await lab.enter("Stop if the energy", "0.01");
  await lab.finish("past its margin");
  const native = nativeRun(await lab.save());
  expect(native.status).toBe("energy_drift");
  expect(await lab.number("Time")).toBeCloseTo(native.t, 3);

  await lab.choose("Method", "dop853");
  await lab.enter("End time", "1");
  await lab.finish();
});

test("a refused entry says why beside its field, and changes nothing", async ({ lab }) => {
  await lab.open({ model: "pendulum", t: 0.05 });
  for (const [label, text, reason] of [
    ["Mass", "1, -2, 1", /must be positive, not -2/],
    ["Length", "1, 2", /give 3 numbers/],
    ["Gravity", "9,810", /could be 9810 or 9.810/],
    ["Relative tolerance", "1e-30", /below the rounding error/],
    ["Number of links", "1001", /from 1 to 1000/],
  ] as const) {
    await lab.enter(label, text);
    await expect(lab.field(label)).toHaveAccessibleDescription(reason);
    await expect(lab.field(label)).toHaveValue(text);
  }
  expect(JSON.parse(await lab.save()).parameters).toMatchObject({ n: 3, m: 1, l: 1, g: 9.81 });

  await lab.enter("Number of links", "1000");
  await expect(lab.field("Number of links")).toHaveAttribute("aria-invalid", "false");
  await lab.finish();
  expectSameTable(await lab.table(), nativeTable(await lab.save(), 0.01));
});
