// The fields that pick what is plotted and drawn of typed equations.
import type { TypedInfo } from "../engine/protocol";
import { flagField, type Field } from "./fields";
import { parseNumber } from "./parse";
import { mostCurves, mostPlots, mostPoints, namesFor, picksOf } from "./picks";
import { Refusal, type Coordinate, type Setup } from "./setup";

const showLists = (lists: Coordinate[][]) =>
  lists.map((list) => list.join(", ")).join("; ") || "none";

/** Semicolons part the lists, and commas or blanks their entries. */
function parseLists(text: string): string[][] {
  return text
    .split(";")
    .map((list) => list.split(/[\s,()]+/).filter((entry) => entry !== ""))
    .filter((list) => list.length > 0);
}

/** A phone's keyboard turns a prime into a quotation mark. */
const plain = (name: string) => name.replace(/[′’‘´]/g, "'").normalize("NFKC");

function findName(typed: string, names: string[]): string {
  const found = names.includes(typed) ? typed : names.find((name) => plain(name) === plain(typed));
  if (found !== undefined) return found;
  const known = names.slice(0, 20).join(", ") + (names.length > 20 ? " and more" : "");
  throw new Refusal(`${typed.slice(0, 100)} is none of ${known}`);
}

/** An empty text is null, which leaves the choice to the view. */
function parsePick<Entry>(text: string, parse: (lists: string[][]) => Entry[][]): Entry[][] | null {
  if (text.trim() === "") return null;
  return text.trim().toLowerCase() === "none" ? [] : parse(parseLists(text));
}

function parsePlots(lists: string[][], names: string[]): string[][] {
  if (lists.length > mostPlots || lists.some((list) => list.length > mostCurves)) {
    throw new Refusal(`give at most ${mostPlots} plots, each of at most ${mostCurves} names`);
  }
  return lists.map((list) => list.map((name) => findName(name, names)));
}

function parsePoints(lists: string[][], names: string[]): Coordinate[][] {
  if (lists.length > mostPoints || lists.some((list) => list.length !== 2)) {
    throw new Refusal(`give at most ${mostPoints} pairs, as in 0, 0; x1, y1; x2, y2`);
  }
  const coordinate = (entry: string) =>
    /^[\d.+−-]/.test(entry) ? parseNumber(entry) : findName(entry, names);
  return lists.map((pair) => pair.map(coordinate));
}

export function pickFields(setup: Setup, typed: TypedInfo): Field[] {
  const { plots, phase, points } = picksOf(setup.lab, typed);
  const axis = (label: string, index: number): Field => ({
    key: `phase-${index}`,
    label,
    text: phase[index] ?? "",
    choices: [["", "none"], ...typed.columns.map((name): [string, string] => [name, name])],
    apply(draft, name) {
      const other = phase[1 - index] ?? typed.columns.find((column) => column !== name) ?? name;
      const pair = index === 0 ? [name, other] : [other, name];
      draft.lab.phase = name === "" ? [] : pair;
    },
  });
  return [
    {
      key: "plots",
      label: "Time plots; a semicolon starts another",
      kind: "words",
      text: showLists(plots),
      apply: (draft, text) =>
        (draft.lab.plots = parsePick(text, (lists) => parsePlots(lists, namesFor("plots", typed)))),
    },
    axis("Phase plot, across", 0),
    axis("Phase plot, up", 1),
    {
      key: "points",
      label: "Points to draw; for example 0, 0; x, y",
      kind: "words",
      text: showLists(points),
      apply: (draft, text) =>
        (draft.lab.points = parsePick(text, (lists) =>
          parsePoints(lists, namesFor("points", typed)),
        )),
    },
    flagField(setup, "rods", "Rods between them"),
    flagField(setup, "trail", "Fading trail"),
  ];
}
