// The presets of the views that compare methods and starts.
import type { Preset } from "./view";

export const methodPresets: Preset[] = [
  {
    name: "Round a circle",
    about:
      "Euler's method spirals out and implicit Euler spirals in, whatever the step. " +
      "RK4 stays on the circle. Move the step slider.",
    scenario: { model: "circle", method: "euler", step: 0.15, t: 12 },
    lab: { methods: ["implicit_euler", "rk4"] },
  },
  {
    name: "Decay",
    about:
      "With k = 2, Euler's method overshoots above h = 0.5 s and diverges above 1 s, " +
      "where hλ leaves its stability region.",
    scenario: { model: "decay", parameters: { k: 2 }, method: "euler", step: 0.85, t: 10.2 },
    lab: { methods: ["implicit_euler", "rk4"] },
  },
  {
    name: "Decay, past the limit",
    about: "At h = 1.05 s, each of Euler's steps multiplies y by −1.1.",
    scenario: { model: "decay", parameters: { k: 2 }, method: "euler", step: 1.05, t: 8.4 },
    lab: { methods: ["implicit_euler", "rk4"] },
  },
  {
    name: "A pendulum's phase plane",
    about: "Both Eulers are of first order, but the symplectic one keeps to a closed orbit.",
    scenario: {
      model: "pendulum",
      parameters: { n: 1, g: 1 },
      initial: { q: 1.5 },
      method: "euler",
      step: 0.15,
      t: 24,
    },
    lab: { methods: ["semi_implicit_euler", "implicit_midpoint"] },
  },
  {
    name: "A damped oscillator",
    about: "Damping moves hλ to the left, where short enough steps of Euler's method are stable.",
    scenario: {
      model: "oscillator",
      parameters: { omega0: 1, zeta: 0.15 },
      initial: { q: 1 },
      method: "euler",
      step: 0.25,
      t: 20,
    },
    lab: { methods: ["heun", "newmark"] },
  },
];

const doublePendulum = {
  model: "pendulum",
  parameters: { n: 2 },
  method: "dop853",
  rtol: 1e-7,
  t: 10,
};

export const chaosPresets: Preset[] = [
  {
    name: "All starts",
    about:
      "Each pixel is a double pendulum let go from those two angles, coloured by how soon " +
      "a link goes over the top. Click one to watch it.",
    scenario: { ...doublePendulum, initial: { q: [2, 2.5] } },
  },
  {
    name: "At the edge",
    about: "Closer up, smooth bands lie between regions where neighbours behave quite differently.",
    scenario: { ...doublePendulum, initial: { q: [2, 1] } },
    lab: { window: [2, 1, 0.5] },
  },
  {
    name: "A light lower bob",
    about: "The upper link has energy to spare, so far more starts end in a flip.",
    scenario: { ...doublePendulum, parameters: { m: [1, 0.2] }, initial: { q: [1.5, 0] } },
  },
];
