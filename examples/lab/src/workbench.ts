// Holds the present setup, and keeps the view, the form and the address in step with it.
import { Engine, Interrupted } from "./engine/engine";
import type { Catalogue } from "./engine/protocol";
import { accept, viewNamed } from "./setup/accept";
import { formGroups } from "./setup/fields";
import { modelOf, type Ready, type Setup } from "./setup/setup";
import { fileText, readLink, setupLink, viewLink } from "./setup/stored";
import { box, element, options } from "./ui/dom";
import { Form } from "./ui/form";
import { Player } from "./ui/player";
import { sharingPanel, type SharingPanel } from "./ui/sharing";
import type { Host, Preset, View, ViewSpec } from "./views/view";

interface Open {
  spec: ViewSpec;
  view: View;
  life: AbortController;
}

export class Workbench {
  readonly node: HTMLElement;
  readonly tabs: HTMLAnchorElement[];

  private readonly heading = element("h1");
  private readonly blurb = element("p", { className: "blurb" });
  private readonly presets = element("select", { id: "preset" });
  private readonly own = element("option", { value: "own", disabled: true, hidden: true });
  private readonly stage = box("stage-slot");
  private readonly tools = box("tools");
  private readonly panels = box("panels");
  private readonly caution = element(
    "p",
    { className: "caution" },
    "The lab lets fixed steps go unstable, to show that. Growth may be the method's, not the model's.",
  );
  private readonly player = new Player();
  private readonly form = new Form((edit) => this.change(edit));

  private readonly sharing: SharingPanel;

  private open?: Open;
  private ready?: Ready;
  /** Each view's last setup, to come back to. */
  private readonly left = new Map<string, { setup: Setup; preset?: Preset }>();
  private checks: Promise<unknown> = Promise.resolve();
  private loading: Promise<void> = Promise.resolve();
  private addressTimer?: number;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly checker: Engine,
    private readonly catalogue: Catalogue,
    private readonly views: ViewSpec[],
    private readonly alert: (text: string) => void,
  ) {
    this.tabs = views.map((view) => element("a", { href: viewLink(view.name) }, view.tab));
    this.presets.onchange = () =>
      this.attempt("The preset cannot be opened", () => {
        const { spec } = this.open as Open;
        return this.openPreset(spec, spec.presets[Number(this.presets.value)]);
      });
    this.sharing = sharingPanel({
      setup: () => (this.ready as Ready).setup,
      csv: () => (this.open as Open).view.csv(),
      open: (text) => this.openText(text),
      attempt: (what, work) => this.attempt(what, work),
    });
    const { controls, readings, status } = this.player;
    const picker = box("picker", element("label", { htmlFor: "preset" }, "Preset"), this.presets);
    const bar = box("bar", controls, this.tools);
    this.node = box(
      "workbench",
      box("intro", box("", this.heading, this.blurb), picker),
      box("theatre card", this.stage, bar, readings, status, this.caution),
      this.panels,
      element("aside", { className: "card" }, this.form.node, this.sharing.node),
    );
  }

  /** A broken link leaves the present setup, or else opens the first view. */
  async follow(hash: string): Promise<void> {
    clearTimeout(this.addressTimer);
    await this.attempt("This link cannot be opened", async () => {
      const { view, text } = readLink(hash);
      if (text !== undefined) return this.openText(text);
      const spec = view === undefined ? this.views[0] : viewNamed(this.views, view);
      const left = this.left.get(spec.name);
      if (left && !left.preset) return this.openText(JSON.stringify(left.setup));
      return this.openPreset(spec, left?.preset ?? spec.presets[0]);
    });
    if (this.ready) return;
    await this.openPreset(this.views[0], this.views[0].presets[0]);
    // The broken link stays in the address bar, where it can be mended.
    clearTimeout(this.addressTimer);
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<void> {
    this.alert("");
    await work().catch((error) => this.report(what, error));
  }

  private report(what: string, error: unknown): void {
    if (!(error instanceof Interrupted)) this.alert(`${what}: ${(error as Error).message}`);
  }

  private openPreset(spec: ViewSpec, preset: Preset): Promise<void> {
    return this.openText(this.textOf(spec, preset), preset);
  }

  private textOf(spec: ViewSpec, preset: Preset): string {
    const shared = preset.from ? this.catalogue.presets[preset.from] : {};
    return JSON.stringify({
      ...shared,
      ...preset.scenario,
      lab: { view: spec.name, ...preset.lab },
    });
  }

  private check(text: string): Promise<Ready> {
    return accept(this.checker, this.catalogue, this.views, text);
  }

  /** So that a link to a preset brings its name and its explanation. */
  private async presetOf({ setup }: Ready): Promise<Preset | undefined> {
    const spec = viewNamed(this.views, setup.lab.view);
    for (const preset of spec.presets) {
      const candidate = await this.check(this.textOf(spec, preset));
      if (fileText(candidate.setup) === fileText(setup)) return preset;
    }
    return undefined;
  }

  private async openText(text: string, preset?: Preset): Promise<void> {
    await this.adopt(() => text, false, preset);
    this.form.forgetFaults();
  }

  /** Rejects, and changes nothing, if the edited setup is refused. */
  private async change(edit: (draft: Setup) => void): Promise<void> {
    const edited = () => {
      const draft = structuredClone((this.ready as Ready).setup);
      edit(draft);
      return JSON.stringify(draft);
    };
    await this.adopt(edited, true);
    // A drag waits for each picture before it asks for the next, unless that is slow to come.
    await Promise.race([this.loading, new Promise((done) => setTimeout(done, 200))]);
  }

  /** One at a time, so that each edit starts from the last one's result. */
  private adopt(text: () => string, isEdit: boolean, preset?: Preset): Promise<void> {
    const adopted = this.checks.then(async () => {
      const ready = await this.check(text());
      this.show(ready, isEdit, isEdit ? undefined : (preset ?? (await this.presetOf(ready))));
    });
    const checks = (this.checks = adopted.catch(() => undefined));
    this.node.ariaBusy = "true";
    void checks
      .then(() => this.loading)
      .then(() => checks === this.checks && (this.node.ariaBusy = "false"));
    return adopted;
  }

  private show(ready: Ready, isEdit: boolean, preset?: Preset): void {
    const { setup } = ready;
    const spec = viewNamed(this.views, setup.lab.view);
    const { view } = spec === this.open?.spec ? this.open : this.switchTo(spec);
    const isSameRun = isEdit && this.ready && runOf(this.ready.setup) === runOf(setup);
    this.ready = ready;
    this.left.set(spec.name, { setup, preset });
    this.sharing.forgetNote();

    this.heading.textContent = setup.lab.title || spec.title;
    document.title = `${this.heading.textContent} · odestep lab`;
    const { about } = modelOf(this.catalogue, setup.model);
    if (!isEdit) {
      this.blurb.textContent = preset?.about ?? `The model ${setup.model}: ${about}. ${spec.hint}`;
      this.own.textContent = preset ? `${preset.name}, changed` : "Your own setup";
    }
    this.presets.value = preset ? String(spec.presets.indexOf(preset)) : "own";
    this.caution.hidden = !setup.allow_instability && !setup.lab.methods?.length;
    this.form.show(formGroups(spec, this.catalogue, ready));
    // Browsers limit how often the address may change.
    clearTimeout(this.addressTimer);
    const hash = () => (preset !== spec.presets[0] && setupLink(setup)) || viewLink(spec.name);
    this.addressTimer = window.setTimeout(() => history.replaceState(null, "", hash()), 300);

    if (isSameRun) {
      view.restyle(ready);
      return;
    }
    const keepsTime = isEdit && spec.comparesMethods === true;
    const load = (t: number) => view.load(this.ready as Ready, isEdit, t);
    this.loading = this.player.start(view, load, keepsTime);
  }

  private switchTo(spec: ViewSpec): Open {
    this.open?.life.abort();
    const life = new AbortController();
    const host: Host = {
      catalogue: this.catalogue,
      signal: life.signal,
      newEngine: () => new Engine(this.module, life.signal),
      change: async (edit) => {
        await this.change((draft) => {
          if (life.signal.aborted) throw new Interrupted();
          edit(draft);
        }).catch((error) => this.report("That cannot be done", error));
        this.form.forgetFaults();
      },
      background: (what, work) => void work.catch((error) => this.report(what, error)),
      hold: (isHeld) => this.player.hold(isHeld),
      play: () => this.player.play(),
    };
    const view = spec.create(host);
    this.player.hold(false);
    this.stage.replaceChildren(view.stage);
    this.tools.replaceChildren(...view.tools);
    this.panels.replaceChildren(...view.panels);
    this.presets.replaceChildren(
      ...options(spec.presets.map((preset, i) => [String(i), preset.name])),
      this.own,
    );
    this.tabs.forEach((tab, i) => (tab.ariaCurrent = this.views[i] === spec ? "page" : null));
    return (this.open = { spec, view, life });
  }
}

/** All of a setup but the options that change only how it looks. */
function runOf(setup: Setup): string {
  return JSON.stringify({ ...setup, lab: { ...setup.lab, title: 0, trail: 0, trace: 0 } });
}
