import { expect } from "@playwright/test";
import { expectSameTable, inkAt, nativeTable, odestep, placeIn, test, type Table } from "./lab";

const rowsOf = (table: Table, method: string, start = 0) =>
  table.filter((row) => row.method === method && row.start === String(start));

test("Euler spirals out and implicit Euler in, from wherever one clicks", async ({ lab, page }) => {
  await lab.open({ model: "circle", method: "euler", step: 0.25, t: 2 });
  await page.getByRole("checkbox", { name: "implicit_euler", exact: true }).check();
  await lab.settle();
  await lab.finish();
  const field = page.getByRole("application", { name: "Vector field" });
  await page.mouse.click(...(await placeIn(field, 0.5, 0.25)));
  await lab.settle();

  // The point that was clicked moves with a drag, and comes nearer the middle with a zoom.
  await page.mouse.down();
  await page.mouse.move(...(await placeIn(field, 0.5, 0.5)), { steps: 3 });
  await page.mouse.up();
  await field.press("Enter");
  await lab.press("Zoom in");
  await page.mouse.click(...(await placeIn(field, 0.5, 0.25)));
  await lab.settle();
  await expect(lab.status).toHaveText("The run has reached its end.");
  const file = await lab.save();
  const [clicked, panned, zoomed] = JSON.parse(file).lab.starts;
  expect(clicked[1]).toBeGreaterThan(1);
  expect(panned[1]).toBeCloseTo(clicked[1], 1);
  expect(zoomed[1]).toBeCloseTo(clicked[1] * (1 + 1 / 1.5), 1);

  expect(await lab.number("Steps")).toBe(8);
  const table = await lab.table();
  expectSameTable(rowsOf(table, "euler"), nativeTable(file, 0.25));
  const growth = (method: string) => {
    const last = rowsOf(table, method, 1)[8];
    return Math.hypot(+last["y[0]"], +last["y[1]"]) / Math.hypot(...clicked);
  };
  expect(growth("euler")).toBeCloseTo((1 + 0.25 ** 2) ** 4, 10);
  expect(growth("implicit_euler")).toBeCloseTo((1 + 0.25 ** 2) ** -4, 8);

  // The pictures span -4.5 to 2.5 and -3.5 to 3.5. Euler is stable within 1 of -1, and implicit
  // Euler beyond 1 of 1.
  const isShaded = async (method: string, x: number, y: number) => {
    const region = page.getByRole("img", { name: `Stability region of ${method}` });
    return (await inkAt(region, (x + 4.5) / 7, (3.5 - y) / 7)) > 0;
  };
  await expect.poll(() => isShaded("implicit_euler", -2.5, 1)).toBe(true);
  expect(await isShaded("implicit_euler", 1, -0.6)).toBe(false);
  expect(await isShaded("euler", -1, -0.6)).toBe(true);
  expect(await isShaded("euler", -2.5, 1)).toBe(false);
});

test("a decay oscillates and then diverges as hλ leaves the stability region", async ({
  lab,
  page,
}) => {
  await lab.open({ model: "decay", parameters: { k: 2 }, method: "euler", step: 0.75, t: 6 });
  const verdict = page.getByRole("figure", { name: "euler", exact: true });
  await expect(verdict).toContainText("hλ = -1.5");
  await expect(verdict).toContainText("×0.5 a step: stable");
  const { critical_step } = JSON.parse(odestep("stability - --json", await lab.save()));
  await expect(verdict).toContainText(`Limit: h = ${Number(critical_step.toPrecision(4))} s`);
  await lab.press("Step");
  await expect(lab.reading("Time")).toHaveText("0.750 s");
  await lab.finish();
  const heights = async () => rowsOf(await lab.table(), "euler").map((row) => +row["y[0]"]);
  expect((await heights()).slice(0, 4)).toEqual([1, -0.5, 0.25, -0.125]);

  await page.getByRole("slider", { name: "Step" }).press("End");
  await expect(verdict).toContainText("×5 a step: unstable");
  await expect(lab.field("Step")).toHaveValue("3");
  await expect(lab.reading("Time")).toHaveText("6.000 s");
  expect(await heights()).toEqual([1, -5, 25]);
});
