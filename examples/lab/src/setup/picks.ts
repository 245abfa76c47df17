// What the view of typed equations shows: the user's picks, or else what suits the names.
import type { TypedInfo } from "../engine/protocol";
import type { Coordinate, LabOptions } from "./setup";

export const mostPlots = 4;
export const mostCurves = 6;
export const mostPoints = 20;

export interface Picks {
  /** The curves of each time plot. */
  plots: string[][];
  /** Across and up, or empty. */
  phase: string[];
  points: Coordinate[][];
}

export const unknownsOf = (typed: TypedInfo) => typed.initial.map(({ name }) => name);

export const haveSameUnknowns = (a: TypedInfo, b: TypedInfo) =>
  String(unknownsOf(a)) === String(unknownsOf(b));

function quantitiesOf(typed: TypedInfo): string[] {
  const named = typed.columns.slice(typed.initial.length);
  // A Lagrangian's energy has a plot of its own.
  return named.filter((name) => !typed.hasEnergy || name !== "energy");
}

/** The names that a pick may hold. */
export function namesFor(pick: keyof Picks, typed: TypedInfo): string[] {
  const parameters = pick === "points" ? typed.parameters.map(({ name }) => name) : [];
  return [...typed.columns, ...parameters];
}

function defaultPlots(typed: TypedInfo): string[][] {
  const withoutRates = unknownsOf(typed).filter((name) => !name.endsWith("'"));
  return [withoutRates, quantitiesOf(typed)].map((names) => names.slice(0, mostCurves));
}

function defaultPhase(typed: TypedInfo): string[] {
  const unknowns = unknownsOf(typed);
  const rate = `${unknowns[0]}'`;
  if (unknowns.includes(rate)) return [unknowns[0], rate];
  return unknowns.length > 1 ? unknowns.slice(0, 2) : [];
}

function defaultPoints(typed: TypedInfo): Coordinate[][] {
  const names = namesFor("points", typed);
  const suffixes = Array.from({ length: mostPoints - 1 }, (_, i) => (i === 0 ? "" : String(i)));
  const points = suffixes
    .map((suffix) => [`x${suffix}`, `y${suffix}`])
    .filter((pair) => pair.every((name) => names.includes(name)));
  const moves = points.flat().some((name) => typed.columns.includes(name));
  // The phase plot of x' = …, y' = … already is that drawing.
  if (!moves || String(points) === String(defaultPhase(typed))) return [];
  // A place that is worked out from other coordinates, such as an angle, mostly hangs from a pivot.
  const hangs = points[0].every((name) => quantitiesOf(typed).includes(name));
  return hangs ? [[0, 0], ...points] : points;
}

export function picksOf(lab: LabOptions, typed: TypedInfo): Picks {
  return {
    plots: (lab.plots ?? defaultPlots(typed)).filter((names) => names.length > 0),
    phase: lab.phase ?? defaultPhase(typed),
    points: lab.points ?? defaultPoints(typed),
  };
}

/** A pick that was made for other equations gives way to the default. */
export function dropStalePicks(lab: LabOptions, before: TypedInfo, typed: TypedInfo): void {
  for (const pick of ["plots", "phase", "points"] as const) {
    const known = namesFor(pick, typed);
    const names = (lab[pick] ?? []).flat().filter((entry) => typeof entry === "string");
    const fits =
      names.length > 0
        ? names.every((name) => known.includes(name))
        : haveSameUnknowns(before, typed);
    if (!fits) lab[pick] = null;
  }
}
