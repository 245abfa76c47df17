// Several methods from the same starts, with the same step.
import { column, type RunReport } from "../engine/protocol";
import { mostStarts, rivalsFor } from "../setup/accept";
import { setMethod } from "../setup/edits";
import type { Field } from "../setup/fields";
import { listOf, methodOf, type Ready, type Scenario, type Setup } from "../setup/setup";
import type { Canvas } from "../ui/canvas";
import { legend } from "../ui/chart";
import { box, button } from "../ui/dom";
import { csvText, rounded } from "../ui/numbers";
import { around, type Bounds, type Plane, type Point } from "../ui/plane";
import { Slider } from "../ui/slider";
import { series } from "../ui/theme";
import { MotionView, tidyTime, type MotionChart, type Plan } from "./motion_view";
import { methodPresets } from "./study_presets";
import { StabilityCards } from "./stability_cards";
import { VectorField, type PlaneSystem } from "./vector_field";
import type { Host, Progress, ViewSpec } from "./view";

const stepRange = { min: 0.01, max: 3, logarithmic: true };

/** Of a longer run, the vector field shows only the last steps. */
const mostSamples = 10_001;

const methodsOf = (setup: Setup) => [...new Set([setup.method, ...(setup.lab.methods ?? [])])];
const stepOf = (setup: Setup) => setup.step ?? 0.1;

function startsOf({ initial, lab }: Setup): Point[] {
  const own = initial.y ? listOf(initial.y, 2) : [initial.q, initial.v];
  return [own, ...(lab.starts ?? [])] as Point[];
}

/** A decay's second component is the time, which reads best along the x axis. */
function planeSystemOf(scenario: Setup): PlaneSystem {
  const isDecay = scenario.model === "decay";
  const names = "y" in scenario.initial ? ["y[0]", "y[1]"] : ["q", "v"];
  if (isDecay) names.reverse();
  return { scenario, t: 0, names, isSwapped: isDecay, isStretched: isDecay };
}

function boundsAbout([x, y]: Point, setup: Setup): Bounds {
  const t = setup.t as number;
  return setup.model === "decay"
    ? around([x + 0.48 * t, 0], 0.55 * t, 2.2 * Math.abs(y) || 1)
    : around([0, 0], 2.4 * Math.hypot(x, y) || 1);
}

/** For each start there is a run of each method, and then one that stands for the truth. */
class MethodsView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly field: VectorField;
  private readonly cards: StabilityCards;
  private readonly key = box("");
  private readonly stepText = box("");
  private readonly stepSlider = new Slider(stepRange, "h", (text) =>
    this.host.drag((draft) => (draft.step = Number(text))),
  );
  private readonly clear = button("Clear starts", () =>
    this.host.change((draft) => (draft.lab.starts = [])),
  );
  private framed?: Setup;

  constructor(host: Host) {
    super(host);
    this.field = new VectorField(
      host,
      (plane) => this.drawPaths(plane),
      (state) => this.addStart(state),
    );
    this.cards = new StabilityCards(host);
    this.canvases = [this.field.canvas];
    // On a phone, the form's slider is too far from the picture.
    const stepRow = box("near-step", this.stepText, this.stepSlider.node);
    this.stage = box(
      "stage methods",
      box("field-pane", this.field.canvas.node, box("key", this.key, stepRow)),
      this.cards.node,
    );
    this.tools.push(
      button("Zoom in", () => this.field.zoom(1.5)),
      button("Zoom out", () => this.field.zoom(1 / 1.5)),
      this.clear,
    );
  }

  protected planFor({ setup }: Ready): Plan {
    const methods = methodsOf(setup);
    const runs = startsOf(setup).flatMap(([a, b], start) => {
      const initial = setup.initial.y ? { y: [a, b] } : { q: a, v: b };
      const by = (method: string): Scenario => {
        const scenario = { ...setup, initial, step: stepOf(setup) };
        setMethod(scenario, this.host.catalogue, method);
        return scenario;
      };
      const rival = (start + 1) * (methods.length + 1) - 1;
      const truth = {
        ...by("automatic"),
        step: undefined,
        rtol: 1e-12,
        atol: 1e-14,
        energy_margin: undefined,
        max_steps: undefined,
      };
      return [
        { scenario: { ...setup, initial }, rival },
        ...methods.slice(1).map((method) => ({ scenario: by(method), rival })),
        { scenario: truth },
      ];
    });
    // The step over a power of two, so that a sample falls exactly on the end of each step.
    const h = stepOf(setup);
    const every = h * 2 ** Math.min(Math.ceil(Math.log2((setup.t as number) / 1000 / h)), 0);
    return { runs, every, kept: mostSamples, stride: h / every, watched: [0, 1] };
  }

  protected chartsFor(): MotionChart[] {
    const methods = methodsOf(this.ready.setup);
    const curves = (which: number) =>
      methods.map((_, run) => ({ run, column: which, colour: series(run) }));
    const first = curves(column.watched);
    const truth = {
      run: methods.length,
      column: column.watched,
      colour: "ink",
      dashed: true,
    } as const;
    const energy = this.energyChart();
    return [
      { title: this.componentNames()[0], curves: [...first, truth] },
      { title: "Distance from the true solution", logarithmic: true, curves: curves(column.gap) },
      ...(this.ready.setup.initial.y
        ? []
        : [{ ...energy, curves: curves(energy.curves[0].column) }]),
      { ...this.stepChart(), curves: curves(column.stepRate) },
    ];
  }

  protected begin(isEdit: boolean): void {
    const { setup } = this.ready;
    const methods = methodsOf(setup);
    const starts = startsOf(setup);
    const keepsFrame =
      isEdit && String(starts[0]) === String(this.framed && startsOf(this.framed)[0]);
    this.field.show(planeSystemOf(setup));
    if (!keepsFrame) {
      this.field.release();
      this.field.frame(boundsAbout(this.field.place(starts[0]), setup));
    }
    this.framed = setup;
    this.stepText.textContent = `h = ${rounded(stepOf(setup))} s`;
    this.stepSlider.show(rounded(stepOf(setup)), "s");
    this.clear.disabled = starts.length === 1;
    const curves = methods.map((label, i) => ({ label, colour: series(i) }));
    this.key.replaceChildren(
      legend([...curves, { label: "true solution", colour: "ink", dashed: true }]),
    );
    const scenarios = this.plan.runs.slice(0, methods.length).map((run) => run.scenario);
    this.host.background("The stability regions cannot be found", this.cards.show(scenarios));
  }

  protected override ending(): Pick<Progress, "t" | "over" | "failures"> {
    const failures = this.report.runs.flatMap(({ t, failure }, i) =>
      failure ? [`${this.nameOf(i)} stopped at t = ${rounded(t, 5)} s: ${failure}.`] : [],
    );
    return { t: this.report.t, over: this.report.over, failures: failures.slice(0, 3) };
  }

  protected override namedRuns(): [string, RunReport][] {
    return this.report.runs.map((run, i) => [this.nameOf(i), run]);
  }

  override async csv(): Promise<string> {
    const { setup } = this.ready;
    const perStart = methodsOf(setup).length + 1;
    const rows = (await this.tabulate(this.plan.runs, stepOf(setup))).flatMap((table, run) =>
      table.map((row) => [
        this.nameOf(run),
        Math.floor(run / perStart),
        tidyTime(row[column.t]),
        ...row.subarray(column.watched),
      ]),
    );
    return csvText(["method", "start", "t", ...this.componentNames()], rows);
  }

  private nameOf(run: number): string {
    const methods = methodsOf(this.ready.setup);
    return methods[run % (methods.length + 1)] ?? "reference";
  }

  private addStart(state: Point): void {
    const start = state.map((x) => Number(x.toPrecision(6)));
    void this.host.change((draft) => {
      draft.lab.starts = [...(draft.lab.starts ?? []), start].slice(-mostStarts);
    });
    if (this.report.t === 0) this.host.play();
  }

  private drawPaths(plane: Plane): void {
    const { setup } = this.ready;
    const count = methodsOf(setup).length;
    const { stride = 1 } = this.plan;
    const draw = (run: number) => {
      const index = run % (count + 1);
      const [as, bs] = this.history[run].slice(column.watched);
      const samples = as.map((a, i) => this.field.place([a, bs[i]]));
      if (index === count) {
        plane.line(samples, { colour: "ink", width: 1.2, dashed: true });
        const start = startsOf(setup)[Math.floor(run / (count + 1))];
        plane.dots([this.field.place(start)], 6, { colour: "ink", width: 1.5 });
        return;
      }
      // A fixed-step method knows only the ends of its steps, so only those are joined.
      const { adaptive } = methodOf(this.host.catalogue, this.plan.runs[run].scenario.method);
      const last = this.report.runs[run].t === setup.t ? samples.length - 1 : 0;
      const corners = adaptive ? samples : samples.filter((_, i) => i % stride === 0 || i === last);
      const pen = { colour: series(index) };
      plane.line(corners, { ...pen, width: 2 });
      if (!adaptive && corners.length < 250) plane.dots(corners, 2.5, pen);
      plane.dots(corners.slice(-1), 5, pen);
    };
    this.history.forEach((_, run) => draw(run));
  }
}

export const methods: ViewSpec = {
  name: "methods",
  tab: "Methods",
  title: "Methods side by side",
  hint: "Tick more methods, and move the step slider.",
  models: { circle: [2, 2], decay: [2, 2], pendulum: [1, 1], oscillator: [1, 1], duffing: [1, 1] },
  options: { methods: [], starts: [] },
  presets: methodPresets,
  sliders: { step: stepRange },
  comparesMethods: true,
  fields({ setup }, catalogue) {
    const tick = (name: string): Field => ({
      key: `with-${name}`,
      label: name,
      kind: "check",
      text: String(setup.lab.methods?.includes(name)),
      apply({ lab }, text) {
        const others = (lab.methods ?? []).filter((other) => other !== name);
        lab.methods = text === "true" ? [...others, name] : others;
      },
    });
    return [{ title: "Compare with", fields: rivalsFor(catalogue, setup.model).map(tick) }];
  },
  create: (host) => new MethodsView(host),
};
