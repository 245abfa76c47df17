// A setup is a scenario file, as `odestep run` reads it, with the lab's own section.
import type { Catalogue, Checked, MethodInfo, ModelInfo } from "../engine/protocol";

/** Input that cannot be used. The message says why. */
export class Refusal extends Error {}

export type Value = number | number[] | number[][] | string;
export type Section = Record<string, Value | undefined>;

export interface Scenario {
  format: number;
  model: string;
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
}

export interface Setup extends Scenario {
  lab: LabOptions & { view: string };
}

/** A setup that the engine has accepted, with what it found out. */
export interface Ready extends Omit<Checked, "scenario"> {
  setup: Setup;
}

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
