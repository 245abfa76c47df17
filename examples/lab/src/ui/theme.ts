// Light and dark. The colours are in style.css; canvases read them from there.
import { button } from "./dom";

export type Colour = "ink" | "faint" | "line" | "paper" | "wood" | "ground" | `series-${number}`;

const changes = new EventTarget();
const known = new Map<Colour, string>();

export const series = (index: number): Colour => `series-${index % 6}`;

export function colour(name: Colour): string {
  const value =
    known.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  known.set(name, value);
  return value;
}

export function onThemeChange(signal: AbortSignal, listener: () => void): void {
  changes.addEventListener("change", listener, { signal });
}

/** Follows the system until it is pressed. */
export function themeButton(): HTMLButtonElement {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const show = (dark: boolean) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light" : "Dark";
    toggle.ariaLabel = `${toggle.textContent} theme`;
    known.clear();
    changes.dispatchEvent(new Event("change"));
  };
  const toggle = button("", () => show(document.documentElement.dataset.theme !== "dark"));
  system.addEventListener("change", () => show(system.matches));
  show(system.matches);
  return toggle;
}
