import { Engine, compileEngine } from "./engine/engine";
import { button, element } from "./ui/dom";
import { themeButton } from "./ui/theme";
import { chaos } from "./views/chaos";
import { equations } from "./views/equations";
import { methods } from "./views/methods";
import { oscillators } from "./views/oscillators";
import { pendulum } from "./views/pendulum";
import { springs } from "./views/springs";
import { trebuchet } from "./views/trebuchet";
import { Workbench } from "./workbench";

const part = (selector: string) => document.querySelector(selector) as HTMLElement;

function alert(text: string): void {
  const parts = text ? [element("p", {}, text), button("Dismiss", () => alert(""))] : [];
  part("#alert").replaceChildren(...parts);
}

async function start(): Promise<void> {
  const module = await compileEngine();
  const checker = new Engine(module);
  const catalogue = await checker.ask("catalogue", {});
  const views = [pendulum, equations, springs, trebuchet, oscillators, methods, chaos];
  const workbench = new Workbench(module, checker, catalogue, views, alert);
  await workbench.start();
  part("nav").replaceChildren(...workbench.tabs);
  part("main").replaceChildren(workbench.node);
}

part("header").append(themeButton());
start().catch((error: Error) => {
  part("main").replaceChildren();
  alert(`The library could not be loaded: ${error.message}`);
});
