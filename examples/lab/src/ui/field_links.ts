// A line under the picture that leads to fields of the form, which may be far out of sight.
import { shortLabel, type Field } from "../setup/fields";
import { box, button } from "./dom";

export class FieldLinks {
  readonly node = box("field-links");
  private shown = "";

  constructor(
    private readonly words: string,
    private readonly reveal: (key: string) => void,
  ) {
    Object.assign(this.node, { role: "group", ariaLabel: words, hidden: true });
  }

  show(fields: Field[]): void {
    const names = fields.map((field) => [shortLabel(field), field.symbol ?? ""].join(" ").trim());
    if (String(names) === this.shown) return;
    this.shown = String(names);
    const links = fields.map(({ key }, i) => button(names[i], () => this.reveal(key)));
    this.node.replaceChildren(`${this.words}:`, ...links);
    this.node.hidden = fields.length === 0;
  }
}
