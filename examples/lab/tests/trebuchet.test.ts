// The trebuchet from start to finish, by clicks, by taps and by keys.
import { expect, type Locator } from "@playwright/test";
import { nativeRun, test } from "./lab";

const rangeOf = (parameters: object) =>
  nativeRun(JSON.stringify({ model: "trebuchet", parameters }), "--no-estimate").range.toPrecision(
    5,
  );

test("each shot is listed with its range and what differed, and can be had back @phone", async ({
  lab,
  page,
}) => {
  await lab.startAfresh("trebuchet");
  const shots = page.getByRole("group", { name: "Shots" }).getByRole("button");
  await lab.finish();
  await lab.type("Counterweight\\sm1", "1500");
  await lab.finish();
  await lab.type("Sling", "4,5");
  await lab.finish();
  await expect(shots).toHaveText([
    `Shot 3: ${rangeOf({ m1: 1500, l5: 4.5 })} m This setup`,
    `Shot 2: ${rangeOf({ m1: 1500 })} m Sling 5 m`,
    `Shot 1: ${rangeOf({})} m Counterweight 2000 kg, Sling 5 m`,
  ]);

  await lab.press(/^Shot 2/);
  await expect(lab.field("Sling")).toHaveValue("5");
  await expect(lab.reading("Range")).toHaveText(`${rangeOf({ m1: 1500 })} m`);
  await expect(shots.first()).toContainText("Sling 4.5 m");
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);

  for (const comeBack of [
    () => lab.touch(page.getByRole("link", { name: "Trebuchet" })),
    () => page.goBack(),
    () => lab.press("Undo"),
  ]) {
    await lab.touch(page.getByRole("link", { name: "Oscillators" }));
    await expect(lab.reading("Range")).toBeHidden();
    await comeBack();
    await expect(page.getByRole("img", { name: "earlier shots: 2" })).toBeVisible();
    await expect(shots).toHaveCount(3);
  }
});

test("to restore a shot clears a refused entry @phone", async ({ lab, page }) => {
  await lab.start("trebuchet");
  await lab.finish();
  const arm = await lab.field("Long arm").inputValue();
  await lab.type("Sling", "4,25");
  await lab.finish();
  await lab.type("Long arm", "3.5");
  const shots = page.getByRole("group", { name: "Shots" }).getByRole("button");
  await lab.touch(shots.filter({ hasText: `${rangeOf({})} m` }));
  await expect(lab.field("Sling")).toHaveValue("5");
  await expect(lab.field("Long arm")).toHaveValue(arm);
});

test("a search leaves half-typed text alone, and says if it is overtaken", async ({
  lab,
  page,
}) => {
  await lab.startAfresh("trebuchet");
  // As on a slow machine, the search lasts until the test lets it go on.
  const slowDownSearch = () =>
    page.evaluate(() => {
      const post = Worker.prototype.postMessage;
      Worker.prototype.postMessage = function (message) {
        const send = () => post.call(this, message);
        if (message.request?.ask !== "bestAngle") return send();
        Worker.prototype.postMessage = post;
        addEventListener("search", send, { once: true });
      };
    });
  const search = lab.button("Find the best release angle");
  await slowDownSearch();
  await lab.touch(search);
  await lab.type("Projectile\\sm2", "6");
  await page.evaluate(() => dispatchEvent(new Event("search")));
  await lab.settle();
  await expect(lab.field("Angle of the release rule")).not.toHaveValue("45");
  await expect(lab.field("Projectile\\sm2")).toBeFocused();
  expect(decodeURIComponent(page.url())).toContain('"m2":15');
  await page.keyboard.type("0");
  expect((await lab.saved()).parameters.m2).toBe(60);

  await slowDownSearch();
  await lab.touch(search);
  await lab.type("Projectile\\sm2", "20");
  await lab.touch(lab.field("Sling"));
  await expect(lab.alert).toContainText("changed during the search");
});

test("to clear the earlier shots keeps the present one @phone", async ({ lab, page }) => {
  await lab.start("trebuchet");
  await lab.finish();
  await lab.enter("Sling", "4");
  await lab.finish();
  await lab.press("Clear earlier shots");
  await expect(page.getByRole("img", { name: "earlier shots: 0" })).toBeVisible();
  await lab.enter("Sling", "3");
  await expect(page.getByRole("img", { name: "earlier shots: 1" })).toBeVisible();
});

test("a machine that cannot throw leads to the fields that cause it @phone", async ({
  lab,
  page,
}) => {
  await lab.start("trebuchet");
  const links = page.getByRole("group", { name: "Look at" }).getByRole("button");
  await lab.type("Short arm", "0,05");
  await lab.press("Reset");
  await expect(lab.status).toContainText("too light to lift the beam");
  await expect(links).toContainText(["Short arm l1", "Counterweight m1"]);
  await lab.touch(links.first());
  await expect(lab.field("Short arm")).toBeFocused();
  await expect(lab.field("Short arm")).toBeInViewport();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("1");
  await lab.finish();
  await expect(links).toHaveCount(0);

  await lab.open({ model: "trebuchet", parameters: { wind_speed: 200, wind_angle: 1.57 } });
  await expect(links.first()).toHaveText("Wind wind_speed");
});

test("the keyboard alone fires, compares, restores and saves", async ({ lab, page }) => {
  await page.goto("about:blank");
  await lab.visit("");
  const { keyboard } = page;
  const tabTo = async (node: Locator, key = "Tab") => {
    await expect(node).toBeEnabled();
    const isFocused = () => node.evaluate((element) => element === document.activeElement);
    for (let tabs = 0; tabs < 60 && !(await isFocused()); ++tabs) await keyboard.press(key);
    await expect(node).toBeFocused();
    await expect(node).toBeInViewport();
  };
  await tabTo(page.getByRole("link", { name: "Trebuchet" }));
  await keyboard.press("Enter");
  await expect(lab.reading("Range")).toBeVisible();
  await keyboard.press("e");
  await expect(lab.button(/^Shot 1/)).toBeVisible();

  await tabTo(lab.field("Counterweight\\sm1"));
  await keyboard.type("20");
  await tabTo(lab.button("Reset"), "Shift+Tab");
  await tabTo(lab.button("Counterweight m1"));
  await keyboard.press("Space");
  await keyboard.press("ControlOrMeta+a");
  await keyboard.type("1500");
  await tabTo(lab.button("Find the best release angle"), "Shift+Tab");
  await keyboard.press("Space");
  await expect(lab.field("Angle of the release rule")).not.toHaveValue("45");
  await keyboard.press("e");
  await expect(lab.button(/^Shot 1/)).toContainText("release rule 45°, Counterweight 2000 kg");
  await expect(lab.button(/^Shot 2/)).toBeVisible();

  await tabTo(lab.button(/^Shot 1/));
  await keyboard.press("Space");
  await expect(lab.button(/^Shot 1/)).toContainText("This setup");
  await expect(lab.button(/^Shot 1/)).toBeFocused();
  await tabTo(lab.button("Save scenario"));
  const [file] = await Promise.all([page.waitForEvent("download"), keyboard.press("Space")]);
  expect(file.suggestedFilename()).toBe("trebuchet.json");
  await expect(lab.field("Counterweight\\sm1")).toHaveValue("2000");
});
