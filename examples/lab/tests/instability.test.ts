import { expect } from "@playwright/test";
import { expectSameTable, nativeRun, nativeTable, test } from "./lab";

test("every view lets a fixed step go unstable, says so, and saves a file that does too", async ({
  lab,
  page,
}) => {
  const caution = page.getByText("The lab lets fixed steps go unstable");
  const euler = { method: "euler", step: 0.25, t: 10 };
  const pendulums = { model: "pendulum", initial: { q: [0.001, 0.001] }, ...euler, t: 2 };
  for (const scenario of [
    pendulums,
    { ...pendulums, lab: { view: "chaos", pixels: 16 } },
    { model: "chain", ...euler },
    { model: "oscillator", parameters: { omega0: 4, zeta: 0 }, ...euler },
    { model: "circle", ...euler, step: 1 },
  ]) {
    expect(nativeRun(JSON.stringify(scenario)).status, scenario.model).toBe("unstable");
    await lab.open(scenario);
    await lab.finish();
    await expect(caution).toBeVisible();
    await expect(lab.status).toContainText("euler has gone unstable");
    expect(nativeRun(await lab.save()).status).toBe("ok");
  }

  await lab.choose("Method", "dop853");
  await expect(caution).toBeHidden();
  await page.getByRole("checkbox", { name: "heun", exact: true }).check();
  await expect(caution).toBeVisible();

  await lab.open({ model: "trebuchet", method: "rk4", step: 0.01 });
  await expect(caution).toBeVisible();
  expect(JSON.parse(await lab.save()).allow_instability).toBe(true);
  await expect(lab.status).not.toContainText("unstable");
});

test("only a step that has gone unstable is called so, and its run is unchanged", async ({
  lab,
}) => {
  await lab.start("oscillators");
  await lab.choose("Method", "rk4");
  await lab.type("Step", "1");
  await lab.finish();
  await expect(lab.status).toContainText("rk4 has gone unstable");
  expectSameTable(await lab.table(), nativeTable(await lab.save(), 0.01));
  await lab.type("Step", "0,01");
  await lab.finish();
  await expect(lab.status).toHaveText("The run has reached its end.");
});
