// What the plots show of long runs, read from their pixels.
import { expect, type Locator, type Page } from "@playwright/test";
import { test } from "./lab";

/** The places of a canvas's strongly coloured pixels, in CSS pixels. Grids and text are grey. */
function colouredPixels(canvas: Locator): Promise<[x: number, y: number][]> {
  return canvas.evaluate((node: HTMLCanvasElement) => {
    const { data = [] } = node.getContext("2d")?.getImageData(0, 0, node.width, node.height) ?? {};
    const scale = node.clientWidth / node.width;
    const places: [number, number][] = [];
    for (let i = 0; i < node.width * node.height; ++i) {
      const [red, green, blue, opacity] = data.slice(4 * i, 4 * i + 4);
      if (opacity < 128 || Math.max(red, green, blue) - Math.min(red, green, blue) < 80) continue;
      places.push([(i % node.width) * scale, Math.floor(i / node.width) * scale]);
    }
    return places;
  });
}

const extent = (values: number[]) =>
  values.reduce((a, b) => Math.max(a, b), -Infinity) -
  values.reduce((a, b) => Math.min(a, b), Infinity);

test("the time plot keeps a long resonance's build-up @phone", async ({ lab, page }) => {
  // Undamped, the amplitude is f t / 2, so the plot is a wedge.
  const parameters = { omega0: 1, zeta: 0, f: 0.1, Omega: 1 };
  await lab.open({ model: "oscillator", parameters, initial: { q: 0 }, t: 1000, rtol: 1e-5 });
  await lab.finish();
  const plot = page.getByRole("figure").filter({ hasText: "Displacement" }).locator("canvas");
  const heightsOverLast = async () => {
    const pixels = await colouredPixels(plot);
    const xs = pixels.map(([x]) => x);
    const [left, width] = [xs.reduce((a, b) => Math.min(a, b), Infinity), extent(xs)];
    const heightUntil = (share: number) =>
      extent(pixels.filter(([x]) => x <= left + share * width).map(([, y]) => y));
    return [0.25, 0.5].map((share) => heightUntil(share) / heightUntil(1));
  };
  await expect.poll(heightsOverLast).toEqual([expect.closeTo(0.25, 1), expect.closeTo(0.5, 1)]);
});

/** The least and the greatest value that the first time plot draws, by the labels of its axis. */
async function plottedRange(page: Page): Promise<number[]> {
  const canvas = page.locator(".stage .plot canvas");
  const labels = await canvas.evaluate(
    (node: HTMLCanvasElement) =>
      new Promise<[value: number, y: number][]>((done) => {
        const context = node.getContext("2d") as CanvasRenderingContext2D;
        const found: [number, number][] = [];
        context.fillText = (text, x, y) => {
          const scale = node.clientWidth / node.width;
          if (context.textAlign === "right")
            found.push([Number(text.replace("−", "-")), y * scale]);
          CanvasRenderingContext2D.prototype.fillText.call(context, text, x, y);
          done(found);
        };
        // A new size has the plot drawn again.
        const area = node.closest(".plot") as HTMLElement;
        area.style.width = `${area.clientWidth - 1}px`;
      }),
  );
  await canvas.evaluate((node) => node.closest(".plot")?.removeAttribute("style"));
  const [[a, yOfA], [b, yOfB]] = labels;
  const rows = [...new Set((await colouredPixels(canvas)).map(([, y]) => y + 0.5))];
  const ends = [Math.max(...rows), Math.min(...rows)];
  return ends.map((y) => a + ((b - a) * (y - yOfA)) / (yOfB - yOfA));
}

test("the time plot of typed equations has the peaks between its samples", async ({
  lab,
  page,
}) => {
  const pulse = "if(5.0012 < t < 5.0022, 1, 0)";
  for (const [equations, t, range] of [
    // x = sin(2000 π t), which is 0 at every sample.
    ["x' = 2*pi*1000*cos(2*pi*1000*t)\nx(0) = 0", 5, [-1, 1]],
    // The pulse lasts for ten time constants.
    [`x' = (${pulse} - x)/1e-4\nx(0) = 0`, 20, [0, 1 - Math.exp(-10)]],
    // A named quantity has its peaks too.
    [`v' = (${pulse} - v)/1e-4\nx = -2*v\nv(0) = 0`, 20, [-2 + 2 * Math.exp(-10), 0]],
  ] as const) {
    await lab.open({ equations, t, lab: { plots: [["x"]] } });
    await lab.finish();
    await expect.poll(() => plottedRange(page)).toEqual(range.map((x) => expect.closeTo(x, 1)));
  }
});

test("a periodic Poincaré section is large enough to see @phone", async ({ lab, page }) => {
  // It starts in its steady state, q = sin t, so every point is (0, 1).
  const parameters = { omega0: 1, zeta: 0.5, f: 1, Omega: 1 };
  await lab.open({ model: "oscillator", parameters, initial: { q: 0, v: 1 }, rtol: 1e-4 });
  const section = page.getByRole("img", { name: /Poincaré section: [23],\d+ points/ });
  const pixels = await colouredPixels(section);
  expect(pixels.length).toBeGreaterThan(60);
  expect(extent(pixels.map(([x]) => x))).toBeLessThan(30);
});
