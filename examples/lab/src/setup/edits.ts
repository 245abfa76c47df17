// Changes that leave a setup no room for some of its values. `past` holds the earlier setups, newest
// first, from which those values come back when there is room again.
import type { Catalogue } from "../engine/protocol";
import { listOf, methodOf, modelOf, settingsOf, type Scenario, type Value } from "./setup";

/** Keeps the settings that the new method has a use for. */
export function setMethod(
  scenario: Scenario,
  catalogue: Catalogue,
  name: string,
  past: Scenario[] = [],
): void {
  const isAdaptive = (method: string) => methodOf(catalogue, method).adaptive;
  const changesKind = isAdaptive(name) !== isAdaptive(scenario.method);
  const sameMethod = past.find(({ method }) => method === name);
  scenario.method = name;
  for (const { key, method } of catalogue.settings) {
    if (method === name) settingsOf(scenario)[key] ??= sameMethod && settingsOf(sameMethod)[key];
    else if (method !== "") settingsOf(scenario)[key] = undefined;
  }
  if (!changesKind) return;

  const sameKind = past.find(({ method }) => isAdaptive(method) === isAdaptive(name));
  if (isAdaptive(name)) {
    const { step, rtol = 1e-9, atol, max_step } = sameKind ?? {};
    Object.assign(scenario, { step, rtol, atol, max_step });
  } else {
    scenario.rtol = scenario.atol = scenario.max_step = undefined;
    scenario.step = sameKind?.step ?? scenario.step;
    scenario.step ??= scenario.model === "trebuchet" ? 0.001 : 0.01;
  }
}

const sequence = <T>(length: number, at: (i: number) => T) =>
  Array.from({ length }, (_, i) => at(i));

/** A body that is new takes the last one's value. */
function resizedList(list: number[], count: number, earlier: number[]): number[] {
  // One number that has been given for all since then holds for those that come back too.
  const isForAll = list.every((x) => x === list[0]) && list.some((x, i) => x !== earlier[i]);
  const whole = isForAll ? list : [...list, ...earlier.slice(list.length)];
  return sequence(count, (i) => whole[Math.min(i, whole.length - 1)]);
}

/** A coordinate that is new takes the last diagonal entry, and is coupled to no other. */
function resizedMatrix(rows: number[][], count: number, earlier: number[][]): number[][] {
  // Old couplings beside new entries might leave the matrix indefinite.
  const isUnchanged = rows.every((row, i) => row.every((x, j) => x === earlier[i]?.[j]));
  const whole = isUnchanged ? earlier : rows;
  const corner = whole[whole.length - 1][whole.length - 1];
  return sequence(count, (i) => sequence(count, (j) => whole[i]?.[j] ?? (i === j ? corner : 0)));
}

const isMatrix = (value?: Value): value is number[][] =>
  Array.isArray(value) && Array.isArray(value[0]);

/** Sets the number of bodies, and leaves the values of those that stay alone. */
export function setCount(
  scenario: Scenario,
  catalogue: Catalogue,
  count: number,
  past: Scenario[],
): void {
  const countOf = ({ parameters }: Scenario) => parameters.n as number;
  const larger = past.find((other) => countOf(other) > countOf(scenario)) ?? scenario;
  for (const section of ["parameters", "initial"] as const) {
    for (const { name, shape } of modelOf(catalogue, scenario.model)[section]) {
      const [value, earlier] = [scenario[section][name], larger[section][name]];
      if (isMatrix(value) && isMatrix(earlier)) {
        scenario[section][name] = resizedMatrix(value, count, earlier);
      } else if (shape === "list") {
        const list = listOf(value, countOf(scenario));
        scenario[section][name] = resizedList(list, count, listOf(earlier, countOf(larger)));
      }
    }
  }
  scenario.parameters.n = count;
}
