// Runs a minute of the largest systems as fast as the page can, with all its drawing. If even the
// slowest simulated second takes less than a second, the lab keeps that system in real time.
import { expect } from "@playwright/test";
import { test, type Lab } from "./lab";

const pendulum = (n: number) => ({
  model: "pendulum",
  parameters: { n },
  initial: { q: 1 },
  atol: 1e-11,
});
const row = (n: number) => ({
  model: "coupled_pendulums",
  parameters: { n, k: 10, b: 1, d: 3 },
  initial: { q: [1, ...Array(n - 1).fill(0)] },
  atol: 1e-9,
});

/** Runs to the end. Returns when the page showed each simulated time, in seconds. */
async function timeRun(lab: Lab): Promise<(t: number) => number> {
  const clock = await lab.reading("Time").evaluateHandle((time) => {
    const marks: [t: number, wall: number][] = [];
    const mark = () => marks.push([parseFloat(time.textContent ?? ""), performance.now() / 1000]);
    new MutationObserver(mark).observe(time, { childList: true });
    document.addEventListener("click", mark, { capture: true, once: true });
    return marks;
  });
  await lab.finish(/./);
  await expect(lab.status).toHaveText(
    /^(The run has reached its end|An event has stopped the run).$/,
  );

  const marks = await clock.jsonValue();
  return (t: number) => {
    const after = Math.max(
      marks.findIndex((mark) => mark[0] >= t),
      1,
    );
    const [[t0, wall0], [t1, wall1]] = [marks[after - 1], marks[after]];
    return wall0 + ((t - t0) / (t1 - t0)) * (wall1 - wall0);
  };
}

for (const system of [pendulum(200), pendulum(1000), row(500), row(10_000)]) {
  const name = `${system.model}, n = ${system.parameters.n}`;
  test(name, async ({ lab }) => {
    // The margin makes the library check the energy after every step.
    await lab.open({ ...system, method: "dop853", rtol: 1e-8, t: 60, energy_margin: 1e-6 });
    const wallAt = await timeRun(lab);
    const slowest = Math.max(...Array.from({ length: 60 }, (_, t) => wallAt(t + 1) - wallAt(t)));
    console.log(
      `${name}: the minute takes ${(wallAt(60) - wallAt(0)).toFixed(1)} s, and its slowest ` +
        `second ${slowest.toFixed(2)} s; ${await lab.number("Steps")} steps; worst energy error ` +
        `${await lab.number("Worst energy error")}; ${slowest < 1 ? "" : "not "}in real time`,
    );
  });
}

test("the gallery", async ({ lab, page }) => {
  await lab.start("equations");
  for (const label of await page.locator("#preset option:enabled").allTextContents()) {
    await lab.choose("Preset", { label });
    const wallAt = await timeRun(lab);
    const end = await lab.number("Time");
    const seconds = wallAt(end) - wallAt(0);
    console.log(
      `${label}: ${seconds.toFixed(2)} s, or ${(end / seconds).toFixed(0)} times real time`,
    );
  }
});
