// Each view opens with the first of its presets.
import type { Preset } from "./view";

const tight = { method: "dop853", rtol: 1e-10 };

/** A bell of this height and width about the middle of n bodies. */
function bell(n: number, height: number, width: number): number[] {
  const at = (i: number) => height * Math.exp(-(((i - (n - 1) / 2) / width) ** 2));
  return Array.from({ length: n }, (_, i) => Number(at(i).toFixed(5)));
}

const firstOnly = (n: number, value: number) => [value, ...Array(n - 1).fill(0)];

export const pendulumPresets: Preset[] = [
  {
    name: "Triple pendulum and its twin",
    about:
      "Two triple pendulums start a millionth of a radian apart. Their distance grows " +
      "exponentially, until they have nothing in common.",
    from: "triple_pendulum",
    scenario: { ...tight, t: 120 },
    lab: { twin: true, trace: true },
  },
  {
    name: "Simple pendulum",
    about: "One link, let go near the top, where it lingers: the period depends on the amplitude.",
    from: "simple_pendulum",
    scenario: { ...tight, t: 120 },
  },
  {
    name: "Double pendulum",
    about: "Two links are enough for chaos. The trace fills all that the energy allows.",
    from: "double_pendulum",
    scenario: { ...tight, t: 300 },
    lab: { trace: true },
  },
  {
    name: "Unequal links",
    about: "A heavy bob on a long rod flings two light ones about.",
    scenario: {
      ...tight,
      model: "pendulum",
      parameters: { m: [5, 1, 0.3], l: [1.2, 0.6, 0.3] },
      initial: { q: [1.6, 1.6, 1.6] },
      t: 120,
    },
    lab: { trace: true },
  },
  {
    name: "A method that leaks energy",
    about: "RK4 with too long a step. The run stops once the energy has drifted by 1%.",
    from: "triple_pendulum",
    scenario: { method: "rk4", step: 0.02, t: 120, energy_margin: 0.01 },
  },
  {
    name: "Rope of 30 links",
    about: "The tip cracks like a whip. Watch the method shorten its steps each time.",
    from: "rope",
    scenario: { ...tight, t: 60 },
  },
  {
    name: "Chain of 1000 links",
    about:
      "A kilometre of chain, in real time. A step's work grows only in proportion to the links.",
    scenario: {
      model: "pendulum",
      parameters: { n: 1000 },
      initial: { q: 1 },
      method: "dop853",
      rtol: 1e-8,
      atol: 1e-11,
      t: 60,
    },
  },
];

export const springPresets: Preset[] = [
  {
    name: "Beats",
    about:
      "A weak spring hands the swing from one pendulum to the other and back. " +
      "The motion is a sum of two modes of nearly equal frequency.",
    from: "beats",
    scenario: {
      ...tight,
      parameters: { n: 2, k: 2, b: 0.7, d: 1.5 },
      initial: { q: [0.35, 0] },
      t: 120,
    },
  },
  {
    name: "Five masses on springs",
    about:
      "One mass is pulled aside, which excites all five modes. Pick one below to see it alone.",
    scenario: {
      ...tight,
      model: "chain",
      parameters: { n: 5 },
      initial: { q: firstOnly(5, 0.4) },
      t: 120,
    },
  },
  {
    name: "Pulse on 200 masses",
    about:
      "The pulse splits in two. It comes back upside down from the wall, and upright from the free end.",
    scenario: {
      ...tight,
      model: "chain",
      parameters: { n: 200, k: 900, ends: "fixed_free" },
      initial: { q: bell(200, 0.5, 8) },
      t: 120,
    },
  },
  {
    name: "Dispersion on 100 masses",
    about: "A sharp kick holds all wavelengths. The short ones travel slower, so it spreads.",
    from: "wave",
    scenario: { ...tight, t: 120 },
  },
  {
    name: "Wave through 100 pendulums",
    about: "Gravity gives even the longest waves a frequency, so the packet rings as it spreads.",
    scenario: {
      ...tight,
      model: "coupled_pendulums",
      parameters: { n: 100, k: 100, b: 0.7, d: 1.5 },
      initial: { q: bell(100, 0.6, 2.5) },
      t: 120,
    },
  },
  {
    name: "10,000 pendulums",
    about: "A row 30 km long, with the first pendulum let go from one radian.",
    scenario: {
      model: "coupled_pendulums",
      parameters: { n: 10_000, k: 10, b: 1, d: 3 },
      initial: { q: firstOnly(10_000, 1) },
      method: "dop853",
      rtol: 1e-8,
      atol: 1e-9,
      t: 60,
    },
  },
  {
    name: "Your own matrices",
    about: "Any M, C and K. Put commas between entries, and semicolons between rows.",
    scenario: {
      ...tight,
      model: "linear",
      parameters: {
        n: 2,
        K: [
          [20, -10],
          [-10, 10],
        ],
        C: 0.1,
        F: [0, 0.3],
        Omega: 2,
      },
      t: 120,
    },
  },
  {
    name: "Driven double pendulum",
    about: "Small angles, with a force that excites only the slow mode.",
    scenario: { ...tight, model: "linear_double_pendulum", t: 60 },
  },
];

export const trebuchetPresets: Preset[] = [
  {
    name: "Siege engine",
    about:
      "Two tonnes fall, and a 15 kg stone flies. Change something: earlier shots stay in view.",
    from: "siege",
  },
  {
    name: "Scale model",
    about: "A model that was built and fired. Try slow motion.",
    from: "scale",
  },
  {
    name: "Head wind and backspin",
    about: "A light ball is held back by the wind, and lifted by its spin.",
    scenario: { model: "trebuchet", parameters: { m2: 8, r: 0.13, wind_speed: -10, spin: -15 } },
  },
  {
    name: "On the Moon",
    about:
      "Without air, gravity sets only the pace: the range is the same as in a vacuum on Earth.",
    scenario: { model: "trebuchet", parameters: { g: 1.62, rho: 0 } },
  },
];

export const oscillatorPresets: Preset[] = [
  {
    name: "Damped",
    about: "The amplitude decays exponentially. The dashed line is the exact solution.",
    scenario: {
      ...tight,
      model: "oscillator",
      parameters: { omega0: 3, zeta: 0.04 },
      initial: { q: 1 },
      t: 30,
    },
  },
  {
    name: "Damped, by Euler's method",
    about: "Above the step 2ζ/ω₀ = 0.027 s, Euler's method adds more energy than damping removes.",
    scenario: {
      model: "oscillator",
      parameters: { omega0: 3, zeta: 0.04 },
      initial: { q: 1 },
      method: "euler",
      step: 0.03,
      t: 30,
    },
  },
  {
    name: "Resonance",
    about:
      "Driven at its own frequency from rest, it grows until damping takes all that the force gives.",
    from: "resonance",
    scenario: tight,
  },
  {
    name: "Duffing's hardening spring",
    about: "The spring stiffens as it stretches. The exact solution is an elliptic function.",
    scenario: { ...tight, model: "duffing", parameters: { omega0: 2, a: 1 }, t: 30 },
  },
  {
    name: "Duffing's strange attractor",
    about: "Driven between two wells, it never repeats. Yet its Poincaré section has a fine order.",
    from: "double_well",
    scenario: { method: "dop853", rtol: 1e-8 },
  },
];
