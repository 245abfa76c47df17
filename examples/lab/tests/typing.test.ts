// What is typed counts, without Enter. Tests marked @phone also run by taps on a small screen.
import { expect } from "@playwright/test";
import { nativeRun, test } from "./lab";

test("a file has the value that was only typed, in every view @phone", async ({ lab }) => {
  for (const [view, label, key] of [
    ["pendulum", "Length", "l"],
    ["springs", "Length", "l"],
    ["trebuchet", "Long arm", "l2"],
    ["oscillators", "Natural", "omega0"],
    ["methods", "End time", "t"],
    ["chaos", "Length", "l"],
  ]) {
    await lab.start(view);
    await lab.type(label, "6.25");
    const file = await lab.saved();
    expect({ ...file, ...file.parameters }[key], view).toBe(6.25);
  }
});

test("so do a link, a run and a table @phone", async ({ lab, page }) => {
  await lab.open({ model: "oscillator", t: 1 });
  await lab.type("End time", "2");
  await lab.finish();
  await expect(lab.reading("Time")).toHaveText("2.000 s");

  await lab.type("Displacement", "0.75");
  await lab.press("Step");
  await expect(lab.reading("Steps")).not.toHaveText("0");
  expect((await lab.table())[0]["q[0]"]).toBe("0.75");

  await lab.type("End time", "3");
  await lab.press("Copy link");
  const link = page.getByRole("textbox", { name: "Link", exact: true });
  expect(decodeURIComponent(await link.inputValue())).toContain('"t":3');
});

test("no button moves away under a press, after a link or after typing @phone", async ({
  lab,
  page,
}) => {
  await lab.open({ model: "oscillator", t: 1 });
  // It lasts as a person's does.
  const save = () =>
    Promise.all([page.waitForEvent("download"), lab.touch(lab.button("Save scenario"), 250)]);
  await lab.press("Copy link");
  await expect(page.getByText(/The link is copied|Copy the link/)).toBeVisible();
  await save();
  // The new value takes the link and the note away.
  await lab.type("End time", "4");
  await save();
  await expect(page.getByRole("textbox", { name: "Link", exact: true })).toBeHidden();
});

test("a view's own buttons work on the value that was only typed @phone", async ({ lab }) => {
  await lab.start("trebuchet");
  await lab.type("Wind; negative", "-15");
  await lab.press("Find the best release angle");
  await expect(lab.field("Angle of the release rule")).not.toHaveValue("45");
  const file = await lab.save();
  const { wind_speed, release_angle } = JSON.parse(file).parameters;
  expect(wind_speed).toBe(-15);
  for (const angle of [release_angle - 0.002, release_angle + 0.002]) {
    expect(nativeRun(file, `--set release_angle=${angle}`).range).toBeLessThan(
      nativeRun(file).range,
    );
  }

  // The lowest mode of three equal masses between walls is (1, sqrt 2, 1).
  await lab.open({ model: "chain", parameters: { n: 2, ends: "fixed_fixed" } });
  await expect(lab.button(/^Mode 1/)).toBeVisible();
  await lab.type("Number of", "3");
  await lab.press(/^Mode 1/);
  await expect(lab.field("Displacement")).toHaveValue(/^0.176776\d+, 0.25, 0.176776\d+$/);
});

test("a file says so if it leaves a refused entry out @phone", async ({ lab, page }) => {
  await lab.open({ model: "pendulum" });
  await lab.type("Gravity", "much");
  expect((await lab.saved()).parameters.g).toBe(9.81);
  await expect(page.getByText("The refused entry is left out: Gravity.")).toBeInViewport();
  await lab.press("Gravity g");
  await expect(lab.field("Gravity")).toBeFocused();
  await expect(lab.field("Gravity")).toHaveAccessibleDescription(/give a number/);
});

test("a link's note stops naming an entry that is taken back @phone", async ({ lab, page }) => {
  await lab.start("trebuchet");
  await lab.type("Projectile\\sm2", "abc");
  await lab.press("Copy link");
  await expect(page.getByText("left out: Projectile.")).toBeVisible();
  await lab.press("Undo");
  await expect(page.getByText("left out: Projectile.")).toBeHidden();
});

test("a run says in sight that it leaves a refused entry out @phone", async ({ lab, page }) => {
  for (const [view, label] of [
    ["trebuchet", "Counterweight\\sm1"],
    ["oscillators", "Natural"],
  ]) {
    await lab.start(view);
    await lab.type(label, "2,500");
    await lab.button("To the end").evaluate((node) => node.scrollIntoView({ block: "end" }));
    await lab.finish();
    const note = page.getByRole("group", { name: "The refused entry is left out" });
    await expect(note).toBeInViewport({ ratio: 0.9 });
  }
});

test("no table is written before anything has been run, in any view", async ({ lab, page }) => {
  const exportAfterTyping = async (label: string) => {
    await lab.type(label, "1,62");
    await lab.press("Export CSV");
    await expect(lab.alert).toContainText("nothing has been run yet");
  };
  await lab.open({
    model: "pendulum",
    initial: { q: [1, 1] },
    t: 1,
    lab: { view: "chaos", pixels: 16 },
  });
  await expect(page.getByRole("progressbar")).toHaveJSProperty("value", 1);
  await exportAfterTyping("Gravity");
  for (const view of ["pendulum", "springs", "trebuchet", "oscillators", "methods"]) {
    await lab.start(view);
    await exportAfterTyping(view === "trebuchet" ? "Gravity" : "End time");
  }
});

test("a comma is read as it is meant, or refused where that is not plain", async ({ lab }) => {
  const check = async (label: string, cases: [typed: string, outcome: string | RegExp][]) => {
    for (const [typed, outcome] of cases) {
      await lab.enter(label, typed);
      const isRefused = outcome instanceof RegExp;
      const field = lab.field(label);
      expect.soft(await field.inputValue(), typed).toBe(isRefused ? typed : outcome);
      expect.soft(await field.getAttribute("aria-invalid"), typed).toBe(String(isRefused));
      if (isRefused) await expect(field, typed).toHaveAccessibleDescription(outcome);
    }
  };
  await lab.open({ model: "pendulum", parameters: { n: 2 } });
  await check("Angle", [
    ["0,5, 0,3", "0.5, 0.3"],
    ["−0,5; 1,5e-3", "-0.5, 0.0015"],
    ["0,25 2", "0.25, 2"],
    ["0.5,1", "0.5, 1"],
    ["1,-2", "1, -2"],
    ["0.123456789, 1,", "0.123456789, 1"],
    ["1,5e-3", /one number or two/],
    ["−0,5", /one number or two/],
    ["1 000", /use a point/],
    ["1,250, 2", /1250 or 1.250/],
    ["0,5,0,3", /give 2 numbers/],
  ]);
  await check("Gravity", [
    ["1,62", "1.62"],
    ["0,125", "0.125"],
    ["1.000,5", /no marks for thousands/],
  ]);
  await lab.open({ model: "pendulum", parameters: { n: 4 } });
  await check("Angle", [
    ["1,5e-3", "0.0015"],
    ["−0,5", "-0.5"],
    ["1,2,3,4", "1, 2, 3, 4"],
    ["0,5, 0,3", /give 4 numbers/],
  ]);
  await lab.open({ model: "linear", parameters: { n: 2 } });
  await check("Stiffness", [
    ["2,5 −1; −1 2,5", "2.5, -1; -1, 2.5"],
    ["2,-1;-1,2", "2, -1; -1, 2"],
    ["1,5e-3", "0.0015, 0; 0, 0.0015"],
    ["0,5; 0,3", /give 2 rows of 2/],
  ]);
});

test("decimal commas typed on the way to a button are saved as meant @phone", async ({ lab }) => {
  await lab.open({ model: "pendulum", parameters: { n: 2 } });
  await lab.type("Length", "0,5, 0,3");
  expect((await lab.saved()).parameters).toMatchObject({ n: 2, l: [0.5, 0.3] });
});

test("a refused entry outlasts changes to other fields @phone", async ({ lab }) => {
  await lab.open({ model: "pendulum" });
  await lab.type("Angle", "1, 2");
  await lab.type("Mass", "-1");
  await lab.press("Random start");
  await lab.choose("Method", "rk4");
  await expect(lab.field("Mass")).toHaveValue("-1");
  await expect(lab.field("Mass")).toHaveAccessibleDescription(/must be positive/);
  await expect(lab.field("Angle")).toHaveAttribute("aria-invalid", "false");
});
