// Turns the text of a scenario into a setup that one of the views can show, or refuses it.
import type { Engine } from "../engine/engine";
import type { Catalogue, TypedInfo } from "../engine/protocol";
import { count } from "../ui/numbers";
import type { ViewSpec } from "../views/view";
import { mostCurves, mostPlots, mostPoints, namesFor } from "./picks";
import { Refusal, modelOf, type LabOptions, type Ready, type Setup } from "./setup";

export const mostRivals = 5;
export const mostStarts = 7;
export const mapSizes = [16, 32, 64, 128, 256, 512, 1024];
export const mostDraftCharacters = 200_000;
const mostEquationCharacters = 20_000;
/** Each has a field in the form, or a line in its menus. */
const mostNames = 300;

type Rule = [words: string, holds: (value: unknown) => boolean];

const isNumber = (value: unknown): value is number => Number.isFinite(value);
const isNumbers = (value: unknown, length: number): value is number[] =>
  Array.isArray(value) && value.length === length && value.every(isNumber);
const isList = (value: unknown, most: number, holds: (entry: unknown) => boolean) =>
  Array.isArray(value) && value.length <= most && value.every(holds);
const isPair = (value: unknown, holds: (entry: unknown) => boolean) =>
  Array.isArray(value) && value.length === 2 && value.every(holds);

/** Those that can be compared with a setup's own method at one step. */
export function rivalsFor(catalogue: Catalogue, model: string): string[] {
  const isMechanical = modelOf(catalogue, model).initial.length === 2;
  return catalogue.methods
    .filter((method) => !method.adaptive && (isMechanical || !method.mechanicalOnly))
    .map((method) => method.name);
}

function rulesFor(
  catalogue: Catalogue,
  model: string,
  typed?: TypedInfo,
): Record<keyof LabOptions, Rule> {
  const isNameFor = (pick: "plots" | "points", name: unknown) =>
    typed !== undefined && namesFor(pick, typed).includes(name as string);
  const isColumn = (name: unknown) => isNameFor("plots", name);
  const isCoordinate = (value: unknown) => isNumber(value) || isNameFor("points", value);
  const flag: Rule = ["true or false", (value) => typeof value === "boolean"];
  const rivals: unknown[] = rivalsFor(catalogue, model);
  return {
    title: [
      "text of up to 200 characters",
      (text) => typeof text === "string" && text.length <= 200,
    ],
    trail: flag,
    trace: flag,
    twin: flag,
    hair: ["a number from 1e-15 to 1", (value) => isNumber(value) && value >= 1e-15 && value <= 1],
    methods: [
      `at most ${mostRivals} fixed-step methods that suit the model`,
      (value) => isList(value, mostRivals, (name) => rivals.includes(name)),
    ],
    starts: [
      `at most ${mostStarts} pairs of numbers`,
      (value) => isList(value, mostStarts, (start) => isNumbers(start, 2)),
    ],
    window: [
      "a centre's two angles and a half width of at least 1e-9, all within ±π",
      (value) =>
        isNumbers(value, 3) &&
        value[2] >= 1e-9 &&
        Math.max(Math.abs(value[0]), Math.abs(value[1])) + value[2] <= Math.PI + 1e-12,
    ],
    pixels: ["a power of two from 16 to 1024", (value) => mapSizes.includes(value as number)],
    plots: [
      `null, or at most ${mostPlots} lists of at most ${mostCurves} unknowns or quantities`,
      (value) =>
        value === null || isList(value, mostPlots, (plot) => isList(plot, mostCurves, isColumn)),
    ],
    phase: [
      "null, an empty list, or two unknowns or quantities",
      (value) => value === null || isList(value, 0, isColumn) || isPair(value, isColumn),
    ],
    points: [
      `null, or at most ${mostPoints} pairs of numbers or of the equations' names`,
      (value) =>
        value === null || isList(value, mostPoints, (point) => isPair(point, isCoordinate)),
    ],
    rods: flag,
    draft: [
      `null, or text of up to ${count(mostDraftCharacters)} characters`,
      (text) => text === null || (typeof text === "string" && text.length <= mostDraftCharacters),
    ],
  };
}

const quoted = (value: unknown) => JSON.stringify(value).slice(0, 60);

export function viewNamed(views: ViewSpec[], name: unknown): ViewSpec {
  const view = views.find((candidate) => candidate.name === name);
  if (view) return view;
  const known = views.map((candidate) => candidate.name).join(", ");
  throw new Refusal(`there is no view ${quoted(name)}; the lab has ${known}`);
}

export function checkCount(view: ViewSpec, model: string, n: number): void {
  const [least, most] = view.models[model];
  if (Number.isInteger(n) && n >= least && n <= most) return;
  const range = least === most ? `${least}` : `a whole number from ${least} to ${most}`;
  throw new Refusal(`n must be ${range} in this view, not ${n}`);
}

/** This comes before the engine reads the equations, which for a long text takes a while. */
function checkLength(text: string): void {
  let equations = "";
  try {
    equations = String(JSON.parse(text).equations);
  } catch {
    // The engine has better words for what is wrong.
  }
  if (equations.length <= mostEquationCharacters) return;
  throw new Refusal(
    `the lab takes equations of up to ${count(mostEquationCharacters)} characters, and these ` +
      `have ${count(equations.length)}; the command line takes more`,
  );
}

function checkNames(typed: TypedInfo): void {
  const names = typed.parameters.length + typed.columns.length;
  if (names <= mostNames) return;
  throw new Refusal(
    `the lab takes up to ${mostNames} parameters, unknowns and quantities in all, and these ` +
      `equations have ${count(names)}; the command line takes more`,
  );
}

export async function accept(
  engine: Engine,
  catalogue: Catalogue,
  views: ViewSpec[],
  text: string,
): Promise<Ready> {
  checkLength(text);
  const { scenario, ...found } = await engine.ask("check", { scenario: text });
  if (found.typed) checkNames(found.typed);
  // The engine has vouched for the syntax, the nesting, and that "lab" is an object.
  const { view: name, ...given } = JSON.parse(text.replace(/^\uFEFF/, "")).lab ?? {};
  const view =
    name === undefined
      ? views.find((candidate) => scenario.model in candidate.models)
      : viewNamed(views, name);
  if (!view || !(scenario.model in view.models)) {
    throw new Refusal(
      `${view ? `the view ${view.name}` : "the lab"} cannot show ${scenario.model}`,
    );
  }
  checkCount(view, scenario.model, found.coordinates);
  if (scenario.t !== undefined && scenario.t <= 0) {
    throw new Refusal("t must be positive: the lab runs forwards");
  }

  const lab: Setup["lab"] = { view: view.name, title: "", ...view.options };
  const rules = rulesFor(catalogue, scenario.model, found.typed);
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(lab, key)) {
      throw new Refusal(`the view ${view.name} has no option ${quoted(key)}`);
    }
    const [words, holds] = rules[key as keyof LabOptions];
    if (!holds(value)) throw new Refusal(`${key} must be ${words}`);
  }
  return { ...found, setup: { ...scenario, lab: { ...lab, ...given } } };
}
