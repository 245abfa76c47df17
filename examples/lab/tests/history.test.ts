// There is a way back from every change, and no text outlasts the setup that it is about.
import { expect } from "@playwright/test";
import { linkTo, placeIn, test } from "./lab";

test("Back and Undo return from a preset, a count, a method and a view @phone", async ({
  lab,
  page,
}) => {
  await lab.start("pendulum");
  await lab.type("Length", "1, 2, 3");
  const own = await lab.save();
  for (const goBack of [() => page.goBack(), () => lab.press("Undo")]) {
    for (const spoil of [
      () => lab.choose("Preset", { label: "Simple pendulum" }),
      () => lab.enter("Number of links", "2"),
      () => lab.choose("Method", "euler"),
      () => lab.touch(page.getByRole("link", { name: "Oscillators" })),
    ]) {
      const address = page.url();
      await spoil();
      await expect(page).not.toHaveURL(address);
      await lab.settle();
      await goBack();
      await expect(page).toHaveURL(address);
      await lab.settle();
      await expect(lab.field("Length")).toHaveValue("1, 2, 3");
      await expect(page.getByRole("combobox", { name: "Method" })).toHaveValue("dop853");
    }
  }
  expect(await lab.save()).toBe(own);
});

test("Undo takes back one entry or one whole drag, and never leaves the lab", async ({
  lab,
  page,
}) => {
  await page.goto("about:blank");
  await lab.visit("#view=pendulum");
  await expect(lab.button("Undo")).toBeDisabled();
  await lab.type("Gravity", "5");
  const slider = page.getByRole("slider", { name: "Gravity" });
  await page.mouse.move(...(await placeIn(slider, 0.5, 0.5)));
  await page.mouse.down();
  for (const share of [0.6, 0.8, 1]) {
    await page.mouse.move(...(await placeIn(slider, share, 0.5)));
    await lab.settle();
  }
  await page.mouse.up();
  await expect(lab.field("Gravity")).toHaveValue("25");
  await lab.type("Gravity", "strong");
  for (const value of ["25", "5", "9.81"]) {
    await lab.press("Undo");
    await expect(lab.field("Gravity")).toHaveValue(value);
  }
  await expect(lab.button("Undo")).toBeDisabled();
  await page.goForward();
  await expect(lab.field("Gravity")).toHaveValue("5");
});

test("Back takes back typed text as Undo does, and Forward returns it @phone", async ({
  lab,
  page,
}) => {
  await lab.start("pendulum");
  const gravity = lab.field("Gravity");
  const move = (steps: number) => page.evaluate((n) => history.go(n), steps);
  await lab.enter("Gravity", "5");
  for (const typed of ["strong", "1,62"]) {
    await lab.type("Gravity", typed);
    await move(-1);
    await expect(gravity).toHaveValue("5");
    await lab.settle();
  }
  await move(1);
  await expect(gravity).toHaveValue("1.62");
  await move(-2);
  await expect(gravity).toHaveValue("9.81");
  await lab.type("Gravity", "3,7");
  await move(1);
  await expect(gravity).toHaveValue("3.7");
  await lab.press("Undo");
  await expect(gravity).toHaveValue("9.81");
});

test("another count of bodies leaves the values of the old ones alone @phone", async ({ lab }) => {
  await lab.open({ model: "pendulum", parameters: { l: [1, 2, 3] } });
  await lab.type("Number of links", "1");
  await lab.type("Length", "1");
  await lab.type("Number of links", "4");
  expect((await lab.saved()).parameters.l).toEqual([1, 2, 3, 3]);

  await lab.open({ model: "linear", parameters: { n: 2 } });
  await lab.type("Stiffness", "5, -1; -1, 7");
  await lab.type("Number of", "3");
  await lab.press("Reset");
  await expect(lab.field("Stiffness")).toHaveValue("5, -1, 0; -1, 7, 0; 0, 0, 7");
  await lab.enter("Number of", "1");
  await lab.enter("Number of", "2");
  await expect(lab.field("Stiffness")).toHaveValue("5, -1; -1, 7");
});

test("a method keeps the settings that apply, and gets its own back @phone", async ({ lab }) => {
  const settings = { step: 0.003, rtol: 1e-5, atol: 1e-7, max_step: 0.1, t: 2 };
  await lab.open({ model: "pendulum", method: "dop853", ...settings });
  await lab.choose("Method", "tsit5");
  expect(await lab.saved()).toMatchObject(settings);
  await lab.choose("Method", "newmark");
  await lab.enter("Step", "0.02");
  await lab.enter("Of newmark: 0.25", "0.3");
  await lab.choose("Method", "vern9");
  expect(await lab.saved()).toMatchObject(settings);
  await lab.choose("Method", "newmark");
  expect(await lab.saved()).toMatchObject({ step: 0.02, beta: 0.3, t: 2 });
});

test("a preset's words go when its values do, and the picture stays put @phone", async ({
  lab,
  page,
}) => {
  await lab.start("oscillators");
  const words = page.getByText("The amplitude decays exponentially");
  const top = () =>
    page
      .getByRole("img", { name: "Phase plot" })
      .evaluate((node) => node.getBoundingClientRect().top + scrollY);
  await expect(words).toBeVisible();
  const before = await top();
  await lab.type("Damping", "0");
  await lab.press("Reset");
  await expect(words).toBeHidden();
  expect(await top()).toBe(before);
  await lab.type("Damping", "0.04");
  await lab.press("Reset");
  await expect(words).toBeVisible();
});

test("a message goes once its cause is mended @phone", async ({ lab, page }) => {
  await lab.open({ model: "trebuchet", parameters: { m1: 20 } });
  await lab.press("Find the best release angle");
  await expect(lab.alert).toContainText("throws at no release angle");
  await lab.type("Counterweight\\sm1", "2000");
  await lab.press("Reset");
  await expect(lab.alert).toBeEmpty();

  const methods = ["heun", "midpoint", "rk4", "trapezoid", "gauss4"];
  await lab.open({ model: "circle", method: "euler", step: 0.1, lab: { methods } });
  const box = (name: string) => page.getByRole("checkbox", { name, exact: true });
  await lab.touch(box("implicit_euler"));
  await expect(page.getByText("at most 5 fixed-step methods")).toBeVisible();
  await expect(box("implicit_euler")).not.toBeChecked();
  await lab.touch(box("heun"));
  await expect(page.getByText("at most 5 fixed-step methods")).toBeHidden();
});

test("a link that is cut short anywhere is called incomplete @phone", async ({ lab, page }) => {
  const link = linkTo({ model: "pendulum", initial: { q: [1, 2] }, lab: { title: '}"}é' } });
  await lab.open({ model: "circle" });
  const cuts = [
    5,
    10,
    12,
    22,
    link.indexOf("%7D") + 3,
    ...[18, 15, 9, 3].map((n) => link.length - n),
  ];
  for (const cut of cuts) {
    await page.evaluate((hash) => (location.hash = hash), link.slice(0, cut));
    await expect(lab.alert, link.slice(0, cut)).toContainText("it is incomplete");
    await lab.press("Dismiss");
  }
});
