// The parameter form. A refused entry stays in its field, with the reason under it, while the last
// good setup goes on running.
import { Interrupted } from "../engine/engine";
import type { Field, Group } from "../setup/fields";
import type { Setup } from "../setup/setup";
import { box, element, options } from "./dom";
import { Slider } from "./slider";

type Edit = (draft: Setup) => void;

interface Row {
  field: Field;
  input: HTMLInputElement | HTMLSelectElement;
  slider?: Slider;
  fault: HTMLElement;
  /** The text that was refused. */
  refused?: string;
  /** Whether the text has been typed but not entered. */
  isTyping?: boolean;
}

export class Form {
  readonly node = element("form", { ariaLabel: "Setup", onsubmit: () => false });
  private rows = new Map<string, Row>();
  private layout = "";

  /** `change` rejects if the edit is refused. */
  constructor(private readonly change: (edit: Edit) => Promise<void>) {}

  show(groups: Group[]): void {
    const layout = JSON.stringify(
      groups.map(({ fields }) => fields.map((f) => [f.key, f.label, f.unit, f.choices])),
    );
    if (layout !== this.layout) this.build(groups);
    this.layout = layout;
    for (const field of groups.flatMap((group) => group.fields)) {
      const row = this.rows.get(field.key) as Row;
      row.field = field;
      this.fill(row);
    }
  }

  forgetFaults(): void {
    for (const row of this.rows.values()) this.mark(row);
  }

  private fill(row: Row): void {
    const { field, input, slider } = row;
    input.closest(".field")?.classList.toggle("wide", field.kind === "words" || !!field.choices);
    if (input instanceof HTMLInputElement) input.placeholder = field.placeholder ?? "";
    if (field.kind === "check") (input as HTMLInputElement).checked = field.text === "true";
    else if (row.refused === undefined && !row.isTyping) input.value = field.text;
    slider?.show(field.text, field.unit);
  }

  private build(groups: Group[]): void {
    const focused = this.node.contains(document.activeElement) ? document.activeElement?.id : "";
    this.rows = new Map();
    this.node.replaceChildren(
      ...groups.map(({ title, fields }) =>
        element("fieldset", {}, element("legend", {}, title), ...fields.map((f) => this.add(f))),
      ),
    );
    if (focused) document.getElementById(focused)?.focus();
  }

  private add(field: Field): HTMLElement {
    const id = `field-${field.key}`;
    const isCheck = field.kind === "check";
    const input = field.choices
      ? element("select", { id }, ...options(field.choices))
      : element("input", { id, type: isCheck ? "checkbox" : "text", spellcheck: false });
    const fault = element("p", { id: `${id}-fault`, className: "fault", ariaLive: "polite" });
    const unit = element("span", { id: `${id}-unit`, className: "unit" }, field.unit ?? "");
    const label = element("label", { htmlFor: id }, field.label);
    if (field.symbol) label.append("\u00a0", element("var", {}, field.symbol));
    input.autocomplete = "off";
    input.setAttribute("aria-describedby", `${unit.id} ${fault.id}`);

    const row: Row = { field, input, fault };
    this.rows.set(field.key, row);
    input.oninput = () => (row.isTyping = input.type === "text");
    input.onblur = () => (row.isTyping = false);
    input.onchange = () => {
      row.isTyping = false;
      void this.enter(row, isCheck ? String((input as HTMLInputElement).checked) : input.value);
    };
    if (isCheck) return box("field check", input, label, fault);

    const node = box("field", label, box("entry", input, unit));
    if (field.slider) {
      row.slider = new Slider(field.slider, field.label, (text) => this.enter(row, text));
      node.append(row.slider.node);
    }
    node.append(fault);
    return node;
  }

  private async enter(row: Row, text: string): Promise<void> {
    if (!(await this.tryEntry(row, text))) return;
    // This entry may be what another was waiting for, as a longer arm is for a higher pivot.
    for (const other of this.rows.values()) {
      if (other.refused !== undefined) await this.tryEntry(other, other.refused);
    }
  }

  private async tryEntry(row: Row, text: string): Promise<boolean> {
    try {
      await this.change((draft) => row.field.apply(draft, text));
      this.mark(row);
      return true;
    } catch (error) {
      if (error instanceof Interrupted) return false;
      this.mark(row, (error as Error).message, row.input.type === "text" ? text : undefined);
      if (row.input === document.activeElement) row.fault.scrollIntoView({ block: "nearest" });
      return false;
    }
  }

  private mark(row: Row, reason = "", refused?: string): void {
    row.refused = refused;
    row.fault.textContent = reason;
    row.input.ariaInvalid = String(refused !== undefined);
    if (refused === undefined) this.fill(row);
    else row.input.value = refused;
  }
}
