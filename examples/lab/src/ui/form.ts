// The parameter form. It shows the store's state, and keeps none of its own.
import { isTyped, type Field, type Group } from "../setup/fields";
import type { SetupStore } from "../setup/store";
import { afterPress } from "./clicks";
import { box, button, element, options, setText } from "./dom";
import { Slider } from "./slider";

interface Row {
  input: HTMLInputElement | HTMLSelectElement;
  slider?: Slider;
  /** Takes an override back. */
  revert?: HTMLElement;
  fault: HTMLElement;
}

export class Form {
  readonly node = element("form", { ariaLabel: "Setup", onsubmit: () => false });
  private rows = new Map<string, Row>();
  private layout = "";
  private isBuilding = false;

  /** A slider waits for `shown` before it moves the value on. */
  constructor(
    private readonly store: SetupStore,
    private readonly shown: () => Promise<unknown>,
  ) {}

  /** `suspects` are the keys of the fields that may have made the run fail. */
  render(suspects: string[]): void {
    const groups = this.store.groups.filter(({ fields }) => fields[0].kind !== "equations");
    const fields = groups.flatMap((group) => group.fields);
    const layout = JSON.stringify(fields.map((f) => [f.key, f.label, f.unit, f.choices]));
    if (layout !== this.layout) this.build(groups);
    this.layout = layout;
    for (const field of fields) this.fill(field, suspects.includes(field.key));
  }

  reveal(key: string): void {
    const input = this.rows.get(key)?.input;
    input?.scrollIntoView({ block: "center" });
    input?.focus();
  }

  private fill(field: Field, isSuspect: boolean): void {
    const { input, slider, revert, fault } = this.rows.get(field.key) as Row;
    const entry = this.store.entry(field.key);
    const reason = entry?.fault ?? "";
    const text = entry && (isTyped(field) || !reason) ? entry.text : field.text;
    const { classList } = input.closest(".field") as Element;
    classList.toggle("wide", field.kind === "words" || !!field.choices);
    classList.toggle("suspect", isSuspect);
    if (input instanceof HTMLInputElement) input.placeholder = field.placeholder ?? "";
    if (field.kind === "check") (input as HTMLInputElement).checked = text === "true";
    else if (input.value !== text) input.value = text;
    input.ariaInvalid = String(isTyped(field) && reason !== "");
    slider?.show(field.text, field.unit, field.slider);
    classList.toggle("override", field.isOverride === true);
    revert?.classList.toggle("unseen", !field.isOverride);

    const isNewFault = reason !== "" && reason !== fault.textContent;
    setText(fault, reason);
    if (isNewFault && input === document.activeElement) fault.scrollIntoView({ block: "nearest" });
  }

  private build(groups: Group[]): void {
    const focused = this.node.contains(document.activeElement) ? document.activeElement?.id : "";
    this.isBuilding = true;
    this.rows = new Map();
    this.node.replaceChildren(
      ...groups.map(({ title, fields }) =>
        element("fieldset", {}, element("legend", {}, title), ...fields.map((f) => this.add(f))),
      ),
    );
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    this.isBuilding = false;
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
    // A phone is not to change the case of a name.
    if (field.key !== "title") input.autocapitalize = "off";
    input.setAttribute("aria-describedby", `${unit.id} ${fault.id}`);

    const row: Row = { input, fault };
    this.rows.set(field.key, row);
    this.listen(field, input);
    if (isCheck) return box("field check", input, label, fault);

    const entry = box("entry", input, unit);
    if (field.isOverride !== undefined) {
      row.revert = this.revertButton(field);
      unit.append(row.revert);
      input.setAttribute("aria-describedby", fault.id);
    }
    const node = box("field", label, entry);
    if (field.slider) {
      row.slider = new Slider(field.slider, field.label, (text) => this.slide(field, text));
      node.append(row.slider.node);
    }
    node.append(fault);
    return node;
  }

  private revertButton({ key, label }: Field): HTMLElement {
    const node = button("↺", () => {
      this.store.type(key, "");
      void this.store.commit();
    });
    node.title = node.ariaLabel = `Take ${label} from the text`;
    return node;
  }

  private listen(field: Field, input: Row["input"]): void {
    const commit = () => void this.store.commit();
    if (isTyped(field)) {
      input.oninput = () => this.store.type(field.key, input.value);
      input.onblur = () => {
        if (!this.isBuilding && this.store.entry(field.key)) afterPress(commit);
      };
      input.onkeydown = ({ key }) => {
        if (key === "Enter") commit();
      };
      return;
    }
    input.oninput = () => {
      const { checked } = input as HTMLInputElement;
      this.store.type(field.key, field.kind === "check" ? String(checked) : input.value);
      commit();
    };
  }

  private async slide({ key }: Field, text: string): Promise<void> {
    // What was typed before is a change of its own.
    await this.store.commit();
    this.store.type(key, text);
    await this.store.commit("drag");
    await this.shown();
  }
}
