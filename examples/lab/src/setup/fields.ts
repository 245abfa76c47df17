// The form's fields for a setup, from what the engine says of its model and method.
import type { Catalogue, FieldInfo } from "../engine/protocol";
import { editable, radiansPerDegree } from "../ui/numbers";
import type { Range } from "../ui/slider";
import type { ViewSpec } from "../views/view";
import { checkCount } from "./accept";
import { setCount, setMethod } from "./edits";
import { equationGroups } from "./equation_fields";
import { parseList, parseMatrix, parseNumber } from "./parse";
import { Refusal, methodOf, modelOf, settingsOf } from "./setup";
import type { Check, Ready, Setup, Value } from "./setup";

export interface Field {
  key: string;
  label: string;
  symbol?: string;
  unit?: string;
  /** What the field shows. A check box shows "true" or "false". */
  text: string;
  /** The editor shows the equations, and the form all else. */
  kind?: "check" | "words" | "equations";
  choices?: [value: string, label: string][];
  placeholder?: string;
  slider?: Range;
  /** Whether its value takes the place of the equations' own, which an empty entry brings back. */
  isOverride?: boolean;
  /** For text that is too much work to lose: the setup holds it even while it is refused. */
  kept?: { text: string | null; set(draft: Setup, text: string): void };
  /**
   * Throws a Refusal if the text makes no sense, or returns a promise that may do so. `past` has the
   * earlier setups, newest first.
   */
  apply(draft: Setup, text: string, past: Setup[], check: Check): unknown;
}

export interface Group {
  title: string;
  fields: Field[];
}

export const isTyped = (field: Field) => !field.choices && field.kind !== "check";

/** Without the remark that may follow a semicolon. */
export const shortLabel = (field: Field) => field.label.split(";")[0];

const sentence = (words: string) => words[0].toUpperCase() + words.slice(1);
const typeset = (unit: string) => unit.replace("^2", "²").replace("^3", "³");

function parseValue(info: FieldInfo, text: string, count: number, scale: number): Value {
  if (info.shape === "choice") return text;
  if (info.shape === "number") return parseNumber(text) * scale;
  return info.shape === "matrix" ? parseMatrix(text, count) : parseList(text, count);
}

function showValue(value: Value | undefined, scale: number): string {
  if (typeof value === "number") return editable(value / scale);
  if (!Array.isArray(value)) return value ?? "";
  return value.map((entry) => showValue(entry, scale)).join(Array.isArray(value[0]) ? "; " : ", ");
}

function valueField(
  view: ViewSpec,
  catalogue: Catalogue,
  { setup, coordinates }: Ready,
  section: "parameters" | "initial",
  info: FieldInfo,
): Field {
  const inDegrees = setup.model === "trebuchet" && info.unit === "rad";
  const scale = inDegrees ? radiansPerDegree : 1;
  return {
    key: info.name,
    label: sentence(info.about),
    symbol: info.shape === "choice" ? undefined : info.name,
    unit: inDegrees ? "°" : typeset(info.unit),
    text: showValue(setup[section][info.name], scale),
    kind: Array.isArray(setup[section][info.name]) ? "words" : undefined,
    choices:
      info.shape === "choice" ? info.choices.map((c) => [c, c.replace("_", " ")]) : undefined,
    placeholder: info.derived ? "derived" : undefined,
    slider: view.sliders?.[info.name],
    apply(draft, text, past) {
      if (info.shape === "count") {
        checkCount(view, draft.model, parseNumber(text));
        setCount(draft, catalogue, parseNumber(text), past);
        return;
      }
      if (inDegrees && info.name === "release_angle" && Math.abs(parseNumber(text)) > 180) {
        throw new Refusal("give an angle from -180° to 180°");
      }
      draft[section][info.name] =
        info.derived && text.trim() === "" ? undefined : parseValue(info, text, coordinates, scale);
    },
  };
}

const settingWords: Record<string, [label: string, unit: string, ifEmpty?: string]> = {
  step: ["Step", "s"],
  rtol: ["Relative tolerance", "", "1e-9"],
  atol: ["Absolute tolerance", "", "default"],
  t: ["End time", "s"],
  energy_margin: ["Stop if the energy drifts by this fraction", "", "never"],
  max_step: ["Largest step", "s", "none"],
  max_steps: ["Most steps", "", "default"],
};

function methodFields(view: ViewSpec, catalogue: Catalogue, { setup, typed }: Ready): Field[] {
  const isMechanical = typed?.isMechanical ?? modelOf(catalogue, setup.model).initial.length === 2;
  const isShot = setup.model === "trebuchet";
  const { adaptive } = methodOf(catalogue, setup.method);
  const offered = catalogue.methods.filter((method) =>
    isShot ? method.firesShots : isMechanical || !method.mechanicalOnly,
  );
  const method: Field = {
    key: "method",
    label: "Method",
    text: setup.method,
    choices: offered.map(({ name, order, adaptive }) => [
      name,
      `${name} (order ${order}${adaptive ? ", adaptive" : ""})`,
    ]),
    apply(draft, name, past) {
      const { step } = draft;
      setMethod(draft, catalogue, name, past);
      // The methods that are compared with this one share its step.
      if (view.comparesMethods) draft.step = step ?? draft.step;
    },
  };
  const wanted = new Set([
    ...(adaptive ? ["rtol", "atol"] : []),
    ...(!adaptive || view.sliders?.step ? ["step"] : []),
    ...(isShot ? [] : ["t"]),
    ...((typed?.hasEnergy ?? isMechanical) ? ["energy_margin"] : []),
  ]);
  const settings = catalogue.settings
    .filter(({ key, method }) => wanted.has(key) || method === setup.method || key in setup)
    .sort((a, b) => Number(a.key === "t") - Number(b.key === "t"))
    .map(({ key, about }): Field => {
      const [label, unit, ifEmpty] = settingWords[key] ?? [about, "", "default"];
      const placeholder = key === "step" && adaptive ? "chosen" : ifEmpty;
      return {
        key,
        label,
        symbol: key === "step" ? "h" : key === "energy_margin" ? undefined : key,
        // Typed equations have the user's own units.
        unit: typed ? "" : unit,
        placeholder,
        slider: view.sliders?.[key],
        text: showValue(settingsOf(setup)[key], 1),
        apply(draft, text) {
          settingsOf(draft)[key] =
            placeholder && text.trim() === "" ? undefined : parseNumber(text);
        },
      };
    });
  return [method, ...settings];
}

export function flagField(
  setup: Setup,
  key: "trail" | "trace" | "twin" | "rods",
  label: string,
): Field {
  return {
    key,
    label,
    kind: "check",
    text: String(setup.lab[key]),
    apply: (draft, text) => (draft.lab[key] = text === "true"),
  };
}

export function formGroups(view: ViewSpec, catalogue: Catalogue, ready: Ready): Group[] {
  const { setup } = ready;
  const model = modelOf(catalogue, setup.model);
  const [least, most] = view.models[setup.model];
  const fieldsOf = (section: "parameters" | "initial") =>
    model[section]
      .filter((info) => info.shape !== "count" || least < most)
      .map((info) => valueField(view, catalogue, ready, section, info));
  const parameters = fieldsOf("parameters");
  const gathered = Object.entries(view.groups ?? {}).map(([title, keys]) => ({
    title,
    fields: keys.flatMap((key) => parameters.filter((field) => field.key === key)),
  }));
  const method = { title: "Method", fields: methodFields(view, catalogue, ready) };
  const own = view.fields?.(ready, catalogue) ?? [];
  const rest = parameters.filter((field) => !gathered.some(({ fields }) => fields.includes(field)));
  const physics = ready.typed
    ? equationGroups(setup, ready.typed)
    : [
        ...gathered,
        { title: "Parameters", fields: rest },
        { title: "Start", fields: fieldsOf("initial") },
      ];
  const title: Field = {
    key: "title",
    label: "Title",
    kind: "words",
    placeholder: "shown above the picture",
    text: setup.lab.title ?? "",
    apply: (draft, text) => (draft.lab.title = text),
  };
  return [
    ...(view.comparesMethods ? [method, ...own, ...physics] : [...physics, ...own, method]),
    { title: "For sharing", fields: [title] },
  ].filter((group) => group.fields.length > 0);
}
