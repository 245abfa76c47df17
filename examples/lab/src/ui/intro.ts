// The heading, the words about the setup, and the menu of presets.
import type { ModelInfo } from "../engine/protocol";
import type { Preset, ViewSpec } from "../views/view";
import { box, element, options } from "./dom";

export class Intro {
  readonly node: HTMLElement;
  private readonly heading = element("h1");
  private readonly aboutPreset = element("p");
  private readonly aboutModel = element("p");
  private readonly menu = element("select", { id: "preset" });
  private readonly own = element("option", { value: "own", disabled: true, hidden: true });
  private spec?: ViewSpec;

  constructor(choose: (spec: ViewSpec, preset: Preset) => void, undo: HTMLElement) {
    this.menu.onchange = () => {
      if (this.spec) choose(this.spec, this.spec.presets[Number(this.menu.value)]);
    };
    this.node = box(
      "intro",
      box("", this.heading, box("blurb", this.aboutPreset, this.aboutModel)),
      box("picker", element("label", { htmlFor: "preset" }, "Preset"), this.menu, undo),
    );
  }

  /** `preset` is the one that the setup is exactly, if any. A variant comes from the last setup. */
  show(spec: ViewSpec, title: string, model: ModelInfo, isVariant: boolean, preset?: Preset): void {
    if (spec !== this.spec) {
      const names = options(spec.presets.map(({ name }, i) => [String(i), name]));
      this.menu.replaceChildren(...names, this.own);
    }
    this.spec = spec;
    this.heading.textContent = title || spec.title;
    document.title = `${this.heading.textContent} · odestep lab`;
    if (preset || !isVariant) {
      this.aboutPreset.textContent = preset?.about ?? "";
      this.own.textContent = preset ? `${preset.name}, changed` : "Your own setup";
    }
    this.aboutModel.textContent = model.about
      ? `The model ${model.name}: ${model.about}. ${spec.hint}`
      : spec.hint;
    // Both keep their room, so that the picture does not jump when a drag changes the words.
    this.aboutPreset.classList.toggle("unseen", !preset);
    this.aboutModel.classList.toggle("unseen", !!preset);
    this.menu.value = preset ? String(spec.presets.indexOf(preset)) : "own";
  }
}
