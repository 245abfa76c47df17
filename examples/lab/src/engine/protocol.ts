// The requests that engine/requests.hpp answers. A `scenario` is the text of a scenario file.
import type { Place, Scenario } from "../setup/setup";

export interface FieldInfo {
  name: string;
  unit: string;
  about: string;
  shape: "number" | "list" | "matrix" | "count" | "choice";
  choices: string[];
  derived: boolean;
}

export interface ModelInfo {
  name: string;
  about: string;
  energyUnit: string;
  parameters: FieldInfo[];
  initial: FieldInfo[];
}

export interface MethodInfo {
  name: string;
  about: string;
  order: number;
  adaptive: boolean;
  implicit: boolean;
  mechanicalOnly: boolean;
  firesShots: boolean;
}

export interface Catalogue {
  models: ModelInfo[];
  methods: MethodInfo[];
  settings: { key: string; about: string; method: string }[];
  presets: Record<string, Scenario>;
}

/** A parameter or a start of typed equations. A value that is not finite is null. */
export interface Constant {
  name: string;
  /** The one in force. */
  value: number | null;
  /** What the text gives when nothing overrides it. */
  written: number | null;
}

export interface TypedInfo {
  parameters: Constant[];
  /** One for each component of the state. */
  initial: Constant[];
  /** Those of the command line's table after `t`: the state, the quantities and any energy. */
  columns: string[];
  isMechanical: boolean;
  hasEnergy: boolean;
  /** The state has two components, and neither is algebraic. */
  isPlane: boolean;
}

export interface Checked {
  /** With every parameter and initial value spelt out, but for those that a text gives. */
  scenario: Scenario;
  typed?: TypedInfo;
  warnings: string[];
  coordinates: number;
  conservesEnergy: boolean;
  hasExact: boolean;
  /** Between the points of a Poincaré section. */
  period: number | null;
}

/** The columns of a run's samples. The watched entries of `y` follow the last. */
export const column = {
  t: 0,
  energy: 1,
  energyError: 2,
  stepRate: 3,
  gap: 4,
  exact: 5,
  exactError: 6,
  x: 7,
  y: 8,
  watched: 9,
} as const;

export interface RunReport {
  t: number;
  /** The state, or all of `TypedInfo.columns`. */
  y: Float64Array;
  energy: number | null;
  worstEnergyError: number | null;
  steps: number;
  failure: string | null;
  isStoppedByEvent: boolean;
  /** The library's verdict on a fixed step, and the last time at which the run was sound. */
  instability: { t: number; cause: string } | null;
  /** x and y in turn, as are the places where springs are hooked. */
  bodies: Float64Array;
  hooks: Float64Array;
  /** The rows since the last report. */
  samples: Float64Array;
  /** If asked for: by row, the two ends of each watched value's range since the row before. */
  ranges: Float64Array;
}

export interface MotionReport {
  t: number;
  over: boolean;
  /** Spent on this request. */
  seconds: number;
  runs: RunReport[];
}

export type FrameColumn =
  | `${"tip" | "hinge" | "counterweight"}_${"x" | "y"}`
  | ("t" | "alpha" | "beta" | "gamma" | "x" | "y" | "vx" | "vy" | "speed" | "step")
  | ("machine_energy" | "flight_energy" | "energy_error" | "sling_tension" | "axle_load");

export interface Shot {
  /** "ok", or the library's name for the failure. */
  status: string;
  failure: string | null;
  /** The library's verdict on a fixed step that has gone unstable. */
  instability: string | null;
  warnings: string[];
  energyError: number;
  steps: number;
  seconds: number;
  frames: Record<FrameColumn, Float64Array>;
  release?: { t: number; speed: number; angle: number; efficiency: number };
  landing?: { range: number; apexHeight: number; efficiency: number };
}

export interface Stability {
  /** Real and imaginary parts in turn. */
  hLambda: Float64Array;
  /** Both are null where they are infinite. */
  radius: number | null;
  criticalStep: number | null;
  growthRate: number;
}

export interface Modes {
  omega: Float64Array;
  shapes: Float64Array;
}

export interface Requests {
  catalogue: (request: object) => Catalogue;
  check: (request: { scenario: string }) => Checked;
  start: (request: {
    runs: { scenario: string; rival?: number }[];
    every: number;
    watched: number[];
    traces?: boolean;
    ranges?: boolean;
  }) => MotionReport;
  /** The goal is the time that `to` stands for. The run may fall short of it. */
  advance: (request: {
    to: number | "step";
    milliseconds: number;
  }) => MotionReport & { goal: number };
  modes: (request: { scenario: string }) => Modes;
  field: (request: { scenario: string; t: number; states: number[] }) => { slopes: Float64Array };
  stability: (request: { scenario: string }) => Stability;
  region: (request: { scenario: string; points: number[] }) => { radii: Float64Array };
  /** A time is infinite if there is no flip, and NaN if the run fails. */
  flips: (request: { scenario: string; angles: number[] }) => { times: Float64Array };
  shot: (request: { scenario: string }) => Shot;
  bestAngle: (request: { scenario: string }) => { angle: number; range: number };
}

export interface Question {
  id: number;
  request: object;
}

export interface Answer {
  id: number;
  reply?: { error?: string; place?: Place };
  /** The module has trapped, and is of no more use. */
  crash?: string;
}
