// The gallery of examples/equations, with what the lab shows of each file.
import type { LabOptions } from "../setup/setup";
import type { Preset } from "./view";

const folder = "../../../equations/";
const files = import.meta.glob<string>("../../../equations/*.eqs", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** In the menu's order. A file that is not named here follows, with the defaults. */
const showings: Record<string, LabOptions & { t?: number }> = {
  van_der_pol: { t: 20 },
  predator_prey: { t: 15 },
  lorenz: { t: 40, phase: ["x", "z"] },
  sir: { t: 15 },
  double_pendulum: { t: 30 },
  spring_pendulum: { t: 40, phase: ["theta", "theta'"] },
  cart_pendulum: { t: 20, plots: [["s", "theta"]], phase: ["theta", "theta'"] },
  bouncing_ball: { t: 4, plots: [["y"], ["speed"]], phase: ["y", "y'"] },
  dry_friction: { t: 15, plots: [["x", "x'"], ["friction"]] },
  four_bar: { t: 10, plots: [["x1", "y1"]], phase: ["x2", "y2"] },
  belt: { t: 8, plots: [["x", "y"], ["x'"]], phase: ["x", "x'"] },
  newtons_cradle: { t: 10, plots: [["a", "b", "c"]], phase: ["a", "c"] },
  thermostat: { t: 10, plots: [["T"], ["heater"]], phase: [] },
  rectifier: { t: 10, plots: [["source", "u"], ["current"]], phase: ["diode", "current"] },
  hodgkin_huxley: { t: 50, plots: [["V"], ["m", "h", "n"]], phase: ["V", "n"] },
  robertson: { t: 40, plots: [["A", "C"], ["B"]], phase: [] },
};

/** The first line's comment, up to a colon or a comma. */
export function titleOf(equations: string): string {
  return /^\s*#+([^:,\r\n]*)/.exec(equations)?.[1].trim().slice(0, 200) ?? "";
}

const paths = new Set([
  ...Object.keys(showings).map((name) => `${folder}${name}.eqs`),
  ...Object.keys(files),
]);

export const equationPresets: Preset[] = [...paths].map((path) => {
  const name = path.slice(folder.length, -".eqs".length);
  const { t, ...lab } = showings[name] ?? {};
  const equations = files[path];
  return {
    name: titleOf(equations) || name,
    about: `This is ${name}.eqs from the gallery. Change the text, or clear it and type your own.`,
    scenario: { model: "equations", equations, t },
    lab,
  };
});
