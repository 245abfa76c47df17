// The springs, the trebuchet, the oscillators and the chaos map.
import { expect } from "@playwright/test";
import { expectSameTable, inkAt, nativeRun, nativeTable, placeIn, test } from "./lab";

test("a row of springs has the textbook's modes, and keeps to the one that it starts in", async ({
  lab,
  page,
}) => {
  await lab.start("springs");
  // omega^2 = g / l + 2 k b^2 / (m l^2), for the pair that beats
  const opposed = Math.sqrt(9.81 + 2 * 2 * 0.7 ** 2).toPrecision(4);
  await expect(page.getByRole("button", { name: `Mode 2: ${opposed} rad/s` })).toBeVisible();

  await lab.choose("Preset", { label: "Five masses on springs" });
  await lab.enter("End time", "2");
  const omega = 2 * Math.sqrt(10) * Math.sin((3 * Math.PI) / 12);
  await lab.press(`Mode 3: ${omega.toPrecision(4)} rad/s`);
  await lab.finish();
  const last = (await lab.table())[100];
  [1, 0, -1, 0, 1].forEach((shape, i) =>
    expect(Number(last[`q[${i}]`])).toBeCloseTo(0.25 * shape * Math.cos(2 * omega), 8),
  );

  await lab.choose("Preset", { label: "Wave through 100 pendulums" });
  await lab.enter("End time", "0.5");
  await lab.finish();
  expectSameTable(await lab.table(), nativeTable(await lab.save(), 0.02));
});

test("a trebuchet throws as far as the native one, and finds its best angle", async ({
  lab,
  page,
}) => {
  await lab.startAfresh("trebuchet");
  await lab.finish();
  await lab.enter("Wind; negative", "-6");
  await lab.enter("Topspin", "-10");
  await expect(page.getByRole("img", { name: "earlier shots: 1" })).toBeVisible();
  await lab.finish();
  const native = nativeRun(await lab.save());
  expect(await lab.number("Range")).toBeCloseTo(native.range, 1);
  expect(await lab.number("Energy efficiency")).toBeCloseTo(100 * native.energy_efficiency, 0);
  const landing = (await lab.table()).at(-1);
  expect(Number(landing?.x)).toBeCloseTo(native.range, 6);
  expect(Number(landing?.vy)).toBeCloseTo(native.impact_velocity[1], 6);

  await lab.press("Find the best release angle");
  await expect(lab.field("Angle of the release rule")).not.toHaveValue("45");
  const file = await lab.save();
  const best = JSON.parse(file).parameters.release_angle;
  for (const angle of [best - 0.002, best + 0.002, 0.4, 0.6, 0.8, 1]) {
    expect(nativeRun(file, `--set release_angle=${angle}`).range).toBeLessThan(
      nativeRun(file).range,
    );
  }

  await lab.enter("Counterweight\\sm1", "20");
  await expect(lab.status).toContainText("too light to lift the beam");
  await expect(lab.reading("Range")).toHaveText("–");
});

test("work that would take hours leaves the page alive, and gives way to the next setup", async ({
  lab,
}) => {
  await lab.open({ model: "trebuchet", method: "rk4", step: 0.02, max_steps: 1e12 });
  await lab.field("Step").fill("1e-10");
  await lab.field("Step").press("Enter");
  await expect(lab.status).toHaveText("Working…");
  await lab.enter("Step", "0.01");
  await lab.finish();
  expect(await lab.number("Range")).toBeCloseTo(nativeRun(await lab.save()).range, 1);
});

test("oscillators follow their exact solutions in every regime", async ({ lab, page }) => {
  const regimes = [
    ["oscillator", { omega0: 2, zeta: 0.1, f: 1, Omega: 3 }],
    ["oscillator", { omega0: 2, zeta: 1 }],
    ["oscillator", { omega0: 2, zeta: 3 }],
    ["oscillator", { omega0: 2, zeta: 0, f: 1, Omega: 2 }],
    ["oscillator", { omega0: 0, f: 1, Omega: 0 }],
    ["duffing", { omega0: 2, a: 1.5 }],
    ["duffing", { omega0: 2, a: -0.5 }],
  ] as const;
  for (const [model, parameters] of regimes) {
    await lab.open({ model, parameters, initial: { q: 0.7, v: -0.9 }, t: 5, rtol: 1e-11 });
    await lab.finish();
    expect(await lab.number("Error in q"), JSON.stringify(parameters)).toBeLessThan(1e-9);
  }
  await expect(page.getByRole("img", { name: "Poincaré section: 101 points" })).toBeVisible();

  await lab.choose("Method", "euler");
  await lab.finish();
  expect(await lab.number("Error in q")).toBeGreaterThan(1e-3);
  expectSameTable(await lab.table(), nativeTable(await lab.save(), 0.01));
});

test("the chaos map has the native flip times, and a click plays its pendulum", async ({
  lab,
  page,
}) => {
  const scenario = { model: "pendulum", initial: { q: [1, 0] }, t: 2, method: "tsit5", rtol: 1e-5 };
  await lab.open({ ...scenario, lab: { view: "chaos", pixels: 16 } });
  await expect(page.getByText("No flip within 2 s")).toBeVisible();
  await expect(page.getByRole("progressbar")).toHaveJSProperty("value", 1);
  const [file, map] = [await lab.save(), await lab.table()];
  expect(map).toHaveLength(256);
  const nativeFlip = (q: unknown[]) => {
    const isOver = (row: Record<string, string>) =>
      Math.max(Math.abs(+row["q[0]"]), Math.abs(+row["q[1]"])) > Math.PI;
    return nativeTable(file, 0.001, `--set q=${q}`).find(isOver)?.t;
  };
  const sample = map.filter((_, i) => i % 15 === 0);
  expect(sample.filter((row) => row.flip_time !== "none").length).toBeGreaterThan(3);
  for (const row of sample) {
    const t = nativeFlip([row["q[0]"], row["q[1]"]]);
    if (t === undefined) expect(row.flip_time).toBe("none");
    else expect(Math.abs(+row.flip_time - (+t - 0.0005))).toBeLessThan(0.000501);
  }

  const picture = page.getByRole("application", { name: "Map of flip times" });
  expect(await inkAt(picture, 0.3, 0.09)).toBe(255);
  await page.mouse.click(...(await placeIn(picture, 0.3, 0.09)));
  await expect(lab.status).toHaveText("The run has reached its end.");
  const { q } = JSON.parse(await lab.save()).initial;
  expect([q[0] < -1, q[1] > 2]).toEqual([true, true]);
  const shown = await page.getByText(/^Flips at/).innerText();
  expect(parseFloat(shown.slice("Flips at".length))).toBeCloseTo(Number(nativeFlip(q)), 2);

  await picture.press("ArrowRight");
  await lab.settle();
  expect(JSON.parse(await lab.save()).initial.q[0] - q[0]).toBeCloseTo(Math.PI / 8, 12);
});
