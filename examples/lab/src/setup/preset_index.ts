// Turns presets into setups, and tells which preset a setup is.
import type { Catalogue } from "../engine/protocol";
import type { Preset, ViewSpec } from "../views/view";
import type { Check, Ready, Setup } from "./setup";
import { fileText } from "./stored";

export class PresetIndex {
  /** The file of each preset that has been loaded. */
  private readonly files = new Map<Preset, string>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly check: Check,
  ) {}

  async load(view: ViewSpec, preset: Preset): Promise<Ready> {
    const lab = { view: view.name, ...preset.lab };
    const ready = await this.check(JSON.stringify({ ...this.scenarioOf(preset), lab }));
    this.files.set(preset, fileText(ready.setup));
    return ready;
  }

  /** Loads the presets that the setup could be, so that `find` knows them. */
  async loadCandidates(view: ViewSpec, setup: Setup): Promise<void> {
    for (const preset of view.presets) {
      const { model, equations } = this.scenarioOf(preset);
      if (this.files.has(preset) || model !== setup.model || equations !== setup.equations)
        continue;
      if (!this.find(setup)) await this.load(view, preset);
    }
  }

  find(setup: Setup): Preset | undefined {
    const wanted = fileText(setup);
    return [...this.files].find(([, file]) => file === wanted)?.[0];
  }

  private scenarioOf({ from, scenario }: Preset) {
    return { ...(from ? this.catalogue.presets[from] : {}), ...scenario };
  }
}
