// The fields of typed equations: the text, and the parameters and starts that may override it.
import type { Constant, TypedInfo } from "../engine/protocol";
import { editable, roundUp } from "../ui/numbers";
import type { Range } from "../ui/slider";
import { mostDraftCharacters } from "./accept";
import type { Field, Group } from "./fields";
import { parseNumber } from "./parse";
import { dropStalePicks, haveSameUnknowns } from "./picks";
import type { Section, Setup } from "./setup";

type SectionName = "parameters" | "initial";

/** Names are the user's, and may be ones such as `__proto__`, which an assignment would not set. */
export function overridden(section: Section, name: string, value?: number): Section {
  return { ...section, [name]: value };
}

/** From 0 to at least twice the text's value, and far enough to hold the value in force. */
function rangeOf({ value, written }: Constant): Range {
  const ends = [...(written ? [0, 2 * written] : [-1, 1]), value ?? 0];
  const reach = (end: number) => (end > 0 ? Math.min(roundUp(end), 1e307) : 0);
  return { min: -reach(-Math.min(...ends)), max: reach(Math.max(...ends)) };
}

function constantField(setup: Setup, section: SectionName, constant: Constant): Field {
  const { name, value } = constant;
  return {
    // A parameter may have the name of a setting, as beta does.
    key: `${section}-${name}`,
    label: section === "initial" ? `${name}(0)` : name,
    text: value === null ? "" : editable(value),
    placeholder: value === null ? "not finite" : "from the text",
    slider: section === "parameters" ? rangeOf(constant) : undefined,
    isOverride: Object.hasOwn(setup[section], name),
    apply(draft, text) {
      const given = text.trim() === "" ? undefined : parseNumber(text);
      draft[section] = overridden(draft[section], name, given);
    },
  };
}

/** An override lasts as long as the text gives its name the same value, so it hides no edit. */
function dropStaleOverrides(draft: Setup, before: TypedInfo, typed: TypedInfo): void {
  // A start that was picked for one system means nothing to another.
  if (!haveSameUnknowns(before, typed)) draft.initial = {};
  for (const section of ["parameters", "initial"] as const) {
    const writtenIn = (info: TypedInfo, name: string) =>
      info[section].find((constant) => constant.name === name)?.written;
    const lasting = Object.entries(draft[section]).filter(
      ([name]) => writtenIn(typed, name) === writtenIn(before, name),
    );
    draft[section] = Object.fromEntries(lasting);
  }
}

function textField(setup: Setup, before: TypedInfo): Field {
  return {
    key: "equations",
    label: "Equations",
    kind: "equations",
    text: setup.equations as string,
    kept: {
      text: setup.lab.draft ?? null,
      set: (draft, text) => (draft.lab.draft = text.length <= mostDraftCharacters ? text : null),
    },
    async apply(draft, equations, _past, check) {
      const typed = (await check(JSON.stringify({ equations }))).typed as TypedInfo;
      draft.equations = equations;
      draft.lab.draft = null;
      dropStaleOverrides(draft, before, typed);
      dropStalePicks(draft.lab, before, typed);
    },
  };
}

export function equationGroups(setup: Setup, typed: TypedInfo): Group[] {
  const fieldsOf = (section: SectionName) =>
    typed[section].map((constant) => constantField(setup, section, constant));
  return [
    { title: "Equations", fields: [textField(setup, typed)] },
    { title: "Parameters", fields: fieldsOf("parameters") },
    { title: "Start", fields: fieldsOf("initial") },
  ];
}
