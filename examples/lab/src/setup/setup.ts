// A setup is a scenario file, as `odestep run` reads it, with the lab's own section.
import type { Catalogue, Checked, MethodInfo, ModelInfo } from "../engine/protocol";

/** In typed equations. Both count from 1, the column in characters. */
export interface Place {
  line: number;
  column: number;
}

/** Input that cannot be used. The message says why. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly place?: Place,
  ) {
    super(message);
  }
}

export type Value = number | number[] | number[][] | string;
export type Section = Record<string, Value | undefined>;

export interface Scenario {
  format: number;
  model: string;
  /** Of the model "equations". The two sections then hold only what overrides this text. */
  equations?: string;
  parameters: Section;
  initial: Section;
  method: string;
  t?: number;
  step?: number;
  rtol?: number;
  atol?: number;
  max_step?: number;
  energy_margin?: number;
  /** The engine sets it for a method with fixed steps. */
  allow_instability?: boolean;
}

/** A number, or the name of an unknown, a quantity or a parameter. */
export type Coordinate = string | number;

/** A view has only those that it gives a default for. docs/lab.md describes them. */
export interface LabOptions {
  title?: string;
  trail?: boolean;
  trace?: boolean;
  twin?: boolean;
  hair?: number;
  methods?: string[];
  starts?: number[][];
  window?: number[];
  pixels?: number;
  /** Where one of these three is null, the view chooses by the equations. */
  plots?: string[][] | null;
  phase?: string[] | null;
  points?: Coordinate[][] | null;
  rods?: boolean;
  /** The editor's text, while it is refused. */
  draft?: string | null;
}

export interface Setup extends Scenario {
  lab: LabOptions & { view: string };
}

/** A setup that the engine has accepted, with what it found out. */
export interface Ready extends Omit<Checked, "scenario"> {
  setup: Setup;
}

/** Checks the text of a scenario. Rejects if it is no setup that the lab can show. */
export type Check = (text: string) => Promise<Ready>;

export function modelOf(catalogue: Catalogue, name: string): ModelInfo {
  return catalogue.models.find((model) => model.name === name) as ModelInfo;
}

export function methodOf(catalogue: Catalogue, name: string): MethodInfo {
  return catalogue.methods.find((method) => method.name === name) as MethodInfo;
}

/** The settings by their keys, of which the engine knows more than `Scenario` names. */
export function settingsOf(scenario: Scenario): Record<string, number | undefined> {
  return scenario as unknown as Record<string, number | undefined>;
}

/** One number stands for a whole list. */
export function listOf(value: Value | undefined, length: number): number[] {
  return Array.isArray(value) ? [...(value as number[])] : Array(length).fill(value);
}
