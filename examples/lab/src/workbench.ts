// Keeps the view, the form and the browser's history in step with the store's setup.
import { Engine, Interrupted } from "./engine/engine";
import type { Catalogue } from "./engine/protocol";
import { accept, viewNamed } from "./setup/accept";
import { formGroups } from "./setup/fields";
import { PresetIndex } from "./setup/preset_index";
import { modelOf, type Ready, type Refusal, type Setup } from "./setup/setup";
import { SetupStore, isEdit, type Edit, type Origin } from "./setup/store";
import { isViewLink, readLink, setupLink, viewLink } from "./setup/stored";
import { holdClicks } from "./ui/clicks";
import { box, button, element } from "./ui/dom";
import { Editor } from "./ui/editor";
import { FieldLinks } from "./ui/field_links";
import { Form } from "./ui/form";
import { Intro } from "./ui/intro";
import { Player, type Opening } from "./ui/player";
import { SetupHistory } from "./ui/setup_history";
import { leftOutWords, sharingPanel, type SharingPanel } from "./ui/sharing";
import type { Host, View, ViewSpec } from "./views/view";

interface Open {
  spec: ViewSpec;
  view: View;
  life: AbortController;
}

export class Workbench {
  readonly node: HTMLElement;
  readonly tabs: HTMLAnchorElement[];

  private readonly store = new SetupStore({
    check: (text) => this.check(text),
    groupsOf: (ready) => formGroups(this.specOf(ready.setup), this.catalogue, ready),
    onSetup: (ready, origin) => this.show(ready, origin),
    onState: () => this.render(),
  });
  private readonly history = new SetupHistory({
    arrive: (hash, setup) => void this.follow(hash, setup),
    hasLooseText: () => this.store.hasTyped || this.store.endsInRefusal,
    commit: () => this.store.commit(),
    takeBackRefusal: () => this.store.takeBackRefusal(),
  });
  private readonly presets: PresetIndex;

  private readonly undo = button("Undo", () => this.store.takeBackRefusal() || this.history.undo());
  private readonly intro = new Intro(
    (spec, preset) =>
      this.attempt("The preset cannot be opened", () =>
        this.store.open(() => this.presets.load(spec, preset), "open"),
      ),
    this.undo,
  );
  private readonly stage = box("stage-slot");
  private readonly tools = box("tools");
  private readonly results = box("");
  private readonly panels = box("panels");
  private readonly caution = element(
    "p",
    { className: "caution" },
    "The lab lets fixed steps go unstable, to show that. Growth may be the method's, not the model's.",
  );
  private readonly player = new Player();
  private readonly form = new Form(this.store, () => this.shown());
  private readonly editor = new Editor(this.store);
  private readonly suspectLinks = new FieldLinks("Look at", (key) => this.reveal(key));
  private readonly refusedLinks = new FieldLinks(leftOutWords, (key) => this.reveal(key));
  private readonly sharing: SharingPanel;

  private open?: Open;
  /** Each view's last setup, to come back to. */
  private readonly left = new Map<string, Setup>();
  private navigations = 0;
  private suspects: string[] = [];
  /** Until the view has started the setup's run. */
  private loading?: Promise<void>;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly checker: Engine,
    private readonly catalogue: Catalogue,
    private readonly views: ViewSpec[],
    private readonly alert: (text: string) => void,
  ) {
    this.presets = new PresetIndex(catalogue, (text) => this.check(text));
    this.tabs = views.map((view) => {
      // The tab that is open would add an entry to the history, and nothing else.
      const onclick = () => view !== this.open?.spec;
      return element("a", { href: viewLink(view.name), onclick }, view.tab);
    });
    this.sharing = sharingPanel({
      setup: () => (this.store.ready as Ready).setup,
      refused: () => this.store.refused,
      csv: async () => {
        while (this.loading) await this.loading;
        return (this.open as Open).view.csv();
      },
      open: (text) => this.store.open(() => this.load(text), "open"),
      openEquations: (text) => this.store.open(() => this.loadEquations(text), "open"),
      attempt: (what, work) => this.attempt(what, work),
    });
    const { controls, readings, status } = this.player;
    const notes = [status, this.suspectLinks.node, this.caution];
    const bar = box("bar", controls, this.tools);
    this.node = box(
      "workbench",
      this.intro.node,
      box(
        "theatre card",
        box("screen", this.editor.node, this.stage),
        bar,
        this.refusedLinks.node,
        readings,
        this.results,
        ...notes,
      ),
      this.panels,
      element("aside", { className: "card" }, this.form.node, this.sharing.node),
    );
    holdClicks((target) => {
      const parts = [this.stage, this.tools, this.results, this.panels];
      const isInView = parts.some((part) => part.contains(target));
      if (this.store.isSettled && !(isInView && this.loading)) return undefined;
      return this.settle(isInView);
    });
    // Whoever starts a run is to see what it leaves out, also on a small screen.
    for (const part of [this.stage, bar, this.panels]) {
      part.addEventListener("click", ({ target }) => {
        if (!(target as Element).closest("button")) return;
        this.refusedLinks.node.scrollIntoView({ block: "nearest" });
      });
    }
  }

  /** Opens the page's address. A view's link may stand for a setup that is too large for one. */
  start(): Promise<void> {
    const { hash } = location;
    return this.follow(hash, isViewLink(hash) ? this.history.stored : undefined);
  }

  /** Commits what has been typed by now, and waits for the result. */
  private async settle(untilLoaded: boolean): Promise<void> {
    await this.store.commit();
    while (this.store.isBusy || (untilLoaded && this.loading)) {
      await (this.store.isBusy ? this.store.finishWork() : this.loading);
    }
  }

  /** A broken link leaves the present setup, or else opens the first view. */
  private async follow(hash: string, stored?: Setup): Promise<void> {
    const turn = ++this.navigations;
    const load = async () => {
      const ready = await (stored ? this.load(JSON.stringify(stored)) : this.loadLink(hash));
      // It would be written into the entry of the history that the user has gone on to.
      if (turn !== this.navigations) throw new Interrupted();
      return ready;
    };
    try {
      await this.store.open(load, "address");
    } catch (error) {
      if (turn !== this.navigations) return;
      const [first] = this.views;
      const fallBack = () => this.presets.load(first, first.presets[0]);
      if (!this.store.ready) await this.store.open(fallBack, "fallback");
      // The broken link stays in the address bar, where it can be mended.
      this.history.record((this.store.ready as Ready).setup, hash, "fallback");
      this.report("This link cannot be opened", error);
    }
  }

  private async loadLink(hash: string): Promise<Ready> {
    const { view, text } = readLink(hash);
    if (text !== undefined) return this.load(text);
    const spec = view === undefined ? this.views[0] : viewNamed(this.views, view);
    const left = this.left.get(spec.name);
    return left ? this.load(JSON.stringify(left)) : this.presets.load(spec, spec.presets[0]);
  }

  /** A link or a file of a preset brings its name and its explanation. */
  private async load(text: string): Promise<Ready> {
    const ready = await this.check(text);
    await this.presets.loadCandidates(this.specOf(ready.setup), ready.setup);
    return ready;
  }

  /** A text with a mistake opens too, since the editor is the place to mend it. */
  private async loadEquations(text: string): Promise<Ready> {
    const equations = text.replace(/\r\n?/g, "\n");
    try {
      return await this.load(JSON.stringify({ equations }));
    } catch (error) {
      if (!(error as Refusal).place) throw error;
      const { setup } = await this.loadLink(viewLink("equations"));
      return this.check(JSON.stringify({ ...setup, lab: { ...setup.lab, draft: equations } }));
    }
  }

  private check(text: string): Promise<Ready> {
    return accept(this.checker, this.catalogue, this.views, text);
  }

  private specOf(setup: Setup): ViewSpec {
    return viewNamed(this.views, setup.lab.view);
  }

  private async attempt(what: string, work: () => Promise<void>): Promise<void> {
    this.alert("");
    await work().catch((error) => this.report(what, error));
  }

  private report(what: string, error: unknown): void {
    if (!(error instanceof Interrupted)) this.alert(`${what}: ${(error as Error).message}`);
  }

  /** A drag waits for each picture before it asks for the next, unless that is slow to come. */
  private shown(): Promise<unknown> {
    return Promise.race([this.loading, new Promise((done) => setTimeout(done, 200))]);
  }

  private reveal(key: string): void {
    if (key === this.editor.key) this.editor.reveal();
    else this.form.reveal(key);
  }

  private render(): void {
    const { fields, refused, isBusy, hasTyped, endsInRefusal } = this.store;
    this.form.render(this.suspects);
    this.editor.render();
    this.suspectLinks.show(this.suspects.flatMap((key) => fields.filter((f) => f.key === key)));
    this.refusedLinks.show(refused);
    this.sharing.render();
    this.undo.disabled = !hasTyped && !endsInRefusal && !this.history.canUndo;
    this.node.ariaBusy = String(isBusy || this.loading !== undefined);
  }

  private show(ready: Ready, origin: Origin): void {
    const { setup } = ready;
    const spec = this.specOf(setup);
    const { view } = spec === this.open?.spec ? this.open : this.switchTo(spec);
    const before = this.left.get(spec.name);
    const isEdited = isEdit(origin);
    this.left.set(spec.name, setup);
    // These were about another setup.
    this.alert("");
    this.sharing.forget();

    const preset = this.presets.find(setup);
    const model = modelOf(this.catalogue, setup.model);
    const title = setup.lab.title || (spec.titleOf?.(setup) ?? "");
    // A text that is cleared or replaced is no longer a variant of its preset.
    const isVariant = isEdited && !!before && typedTitle(spec, before) === typedTitle(spec, setup);
    this.intro.show(spec, title, model, isVariant, preset);
    this.caution.hidden = !setup.allow_instability && !setup.lab.methods?.length;
    const hash = (preset !== spec.presets[0] && setupLink(setup)) || viewLink(spec.name);
    this.history.record(setup, hash, origin);

    if (isEdited && before && runOf(before) === runOf(setup)) {
      view.restyle(ready);
      return;
    }
    const load = (t: number) => view.load(this.store.ready as Ready, isEdited, t);
    const opening = isEdited ? openingAfterEdit(spec, ready) : "start";
    const loading = this.player.start(view, load, opening).then(() => {
      if (this.loading === loading) this.loading = undefined;
      this.render();
    });
    this.loading = loading;
  }

  private switchTo(spec: ViewSpec): Open {
    this.open?.life.abort();
    const life = new AbortController();
    const view = spec.create(this.hostFor(life.signal));
    this.player.hold(false);
    this.suspects = [];
    this.stage.replaceChildren(view.stage);
    this.tools.replaceChildren(...view.tools);
    this.results.replaceChildren(view.results ?? "");
    this.panels.replaceChildren(...view.panels);
    this.tabs.forEach((tab, i) => (tab.ariaCurrent = this.views[i] === spec ? "page" : null));
    return (this.open = { spec, view, life });
  }

  private hostFor(signal: AbortSignal): Host {
    const change = async (edit: Edit, kind: "edit" | "drag" | "restore") => {
      const whileOpen: Edit = (draft) => {
        if (signal.aborted) throw new Interrupted();
        edit(draft);
      };
      const work =
        kind === "restore" ? this.store.restore(whileOpen) : this.store.change(whileOpen, kind);
      await work.catch((error) => this.report("That cannot be done", error));
      await this.shown();
    };
    return {
      catalogue: this.catalogue,
      signal,
      newEngine: () => new Engine(this.module, signal),
      change: (edit) => change(edit, "edit"),
      drag: (edit) => change(edit, "drag"),
      restore: (edit) => change(edit, "restore"),
      suspect: (keys) => {
        this.suspects = keys;
        this.render();
      },
      background: (what, work) => void work.catch((error) => this.report(what, error)),
      hold: (isHeld) => this.player.hold(isHeld),
      play: () => this.player.play(),
    };
  }
}

/** That of the text in the editor, even if it is refused. */
function typedTitle(spec: ViewSpec, setup: Setup): string | undefined {
  return spec.titleOf?.({ ...setup, equations: setup.lab.draft ?? setup.equations });
}

function openingAfterEdit(spec: ViewSpec, ready: Ready): Opening {
  if (spec.comparesMethods) return "present";
  return spec.showsWholeRun?.(ready) ? "end" : "start";
}

/** All of a setup but the options that change only how it looks. */
function runOf(setup: Setup): string {
  const looks = { title: 0, trail: 0, trace: 0, rods: 0, draft: 0 };
  return JSON.stringify({ ...setup, lab: { ...setup.lab, ...looks } });
}
