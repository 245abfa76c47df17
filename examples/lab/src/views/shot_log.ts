// The shots that have been watched to their landing, each as a button that brings its setup back.
import type { Shot } from "../engine/protocol";
import { shortLabel, type Field } from "../setup/fields";
import type { Setup } from "../setup/setup";
import { box, button, element } from "../ui/dom";
import { reading, rounded } from "../ui/numbers";
import { series, type Colour } from "../ui/theme";

const mostShots = 9;
const mostNamed = 4;

/** The colour of the shot on show, which no earlier one has. */
export const presentColour = series(1);
const earlierColours = [0, 2, 3, 4, 5].map(series);

export interface Trial {
  /** The setup's text, without what only the lab reads. */
  scenario: string;
  setup: Setup;
  fields: Field[];
  shot: Shot;
}

export interface LoggedShot extends Trial {
  number: number;
  colour: Colour;
  node: HTMLButtonElement;
}

/** The fields in which a trial is not like another. */
export function differences(trial: Trial, other: Trial): Field[] {
  const textIn = ({ fields }: Trial, key: string) => fields.find((f) => f.key === key)?.text ?? "";
  return trial.fields.filter(({ key, text }) => key !== "title" && text !== textIn(other, key));
}

function describe(field: Field): string {
  const { text, unit = "", placeholder } = field;
  if (text === "") return `${shortLabel(field)} ${placeholder}`;
  const value = field.choices ? text : rounded(Number(text), 6);
  return `${shortLabel(field)} ${value}${unit === "°" ? "" : "\u00a0"}${unit}`.trim();
}

export class ShotLog {
  readonly node = Object.assign(box("shots"), { role: "group", ariaLabel: "Shots" });
  /** Of the view that shows the list at present. */
  restore?: (setup: Setup) => void;
  private shots: LoggedShot[] = [];
  private count = 0;

  earlierThan({ scenario }: Trial): LoggedShot[] {
    return this.shots.filter((logged) => logged.scenario !== scenario);
  }

  has({ scenario }: Trial): boolean {
    return this.shots.some((logged) => logged.scenario === scenario);
  }

  add(trial: Trial): void {
    const number = ++this.count;
    const colour = earlierColours[(number - 1) % earlierColours.length];
    const node = button("", () => this.restore?.(trial.setup));
    this.shots.push({ ...trial, number, colour, node });
    this.node.prepend(node);
    this.node.scrollLeft = 0;
    if (this.shots.length > mostShots) this.shots.shift()?.node.remove();
  }

  clearAllBut(present: Trial): void {
    for (const { node } of this.earlierThan(present)) node.remove();
    this.shots = this.shots.filter(({ scenario }) => scenario === present.scenario);
  }

  /** Says how each differs from the present setup. The buttons stay, and so keep the focus. */
  show(present: Trial): void {
    for (const logged of this.shots) {
      const { node, number, shot, scenario, colour } = logged;
      const isPresent = scenario === present.scenario;
      const changes = differences(logged, present).map(describe);
      const more = changes.length > mostNamed ? [`${changes.length - mostNamed} more`] : [];
      const words = isPresent ? "This setup" : [...changes.slice(0, mostNamed), ...more].join(", ");
      const name = `Shot ${number}: ${reading(shot.landing?.range, "m", 5)}`;
      node.replaceChildren(element("b", {}, name), " ", element("span", {}, words));
      node.title = changes.join("\n");
      node.ariaCurrent = isPresent ? "true" : null;
      node.style.setProperty("--swatch", `var(--${isPresent ? presentColour : colour})`);
    }
  }
}
