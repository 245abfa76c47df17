// Equations that the user types: their time plots, their phase plot, and a drawing of their points.
import { column, type MotionReport, type TypedInfo } from "../engine/protocol";
import { overridden } from "../setup/equation_fields";
import { pickFields } from "../setup/pick_fields";
import { picksOf, unknownsOf, type Picks } from "../setup/picks";
import type { Coordinate, Ready } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box, button } from "../ui/dom";
import { clamp, csvText, reading, roundUp, rounded } from "../ui/numbers";
import { Plane, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import { equationPresets, titleOf } from "./equation_presets";
import { Extent } from "./extent";
import { MotionView, rowsOf, tidyTime, type MotionChart, type Plan } from "./motion_view";
import { VectorField } from "./vector_field";
import type { Host, Progress, ViewSpec } from "./view";

/** In samples. The phase plot has all that are kept. */
const mostKept = 10_000;
/** In time, unless that is very few samples or very many. */
const trailDuration = 2.5;

const typedOf = (ready: Ready) => ready.typed as TypedInfo;
const picksFor = (ready: Ready) => picksOf(ready.setup.lab, typedOf(ready));

/** From 2000 samples in a short run to 100,000 in a long one, with 0.01 between where that fits. */
function sampleSpacing(t: number): number {
  return roundUp(Math.max(Math.min(t / 5000, 0.01), t / 100_000, 1e-300));
}

const namesTime = (equations: string) =>
  /(?<![\p{L}\p{N}_])t(?![\p{L}\p{N}_])/u.test(equations.replace(/#.*/g, "").normalize("NFKC"));

/** Where the values of a coordinate are: in a column of the samples, or nowhere if it is constant. */
type Source = { column: number; index: number } | { constant: number };

class EquationsView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly drawing: Canvas;
  private readonly phasePlot: Canvas;
  private readonly field: VectorField;
  private readonly pictures: HTMLElement;
  private readonly fit = button("Fit the field", () => {
    this.field.release();
    this.showField();
  });

  /** These are of the run on show. */
  private typed!: TypedInfo;
  private picks!: Picks;
  private points: Source[][] = [];
  private phase: Source[] = [];
  private drawingExtent = new Extent();
  private phaseExtent = new Extent();
  private isFieldSteady = true;
  /** The rows that the run to come will have, as far as they are known. */
  private foreseen: Float64Array[] = [];

  constructor(host: Host) {
    super(host);
    this.drawing = new Canvas(host.signal, "The points", (sheet) => this.paintPoints(sheet));
    this.phasePlot = new Canvas(host.signal, "Phase plot", (sheet) => this.paintPhase(sheet));
    this.field = new VectorField(
      host,
      (plane) => this.drawPath(plane),
      (state) => this.startFrom(state),
    );
    this.canvases = [this.drawing, this.phasePlot, this.field.canvas];
    this.pictures = box("pictures", ...this.canvases.map((canvas) => canvas.node));
    this.charts.firstSlot = box("charts");
    this.stage = box("stage equations", this.pictures, this.charts.firstSlot);
    this.tools.push(this.fit);
  }

  /** A run that will be watched is first tried, so that its pictures have their bounds at once. */
  override async load(ready: Ready, isEdit: boolean, t: number): Promise<Progress> {
    const plan = this.planFor(ready);
    const every = Math.max(plan.every, (ready.setup.t as number) / 500);
    this.foreseen = t > 0 ? [] : await this.glimpse({ ...plan, every, ranges: false });
    return super.load(ready, isEdit, t);
  }

  override async csv(): Promise<string> {
    const header = ["t", ...this.componentNames()];
    const [rows] = await this.tabulate(this.plan.runs, this.plan.every);
    return csvText(
      header,
      rows.map((row) => [tidyTime(row[column.t]), ...row.subarray(column.watched)]),
    );
  }

  protected planFor(ready: Ready): Plan {
    const { plots, phase, points } = picksFor(ready);
    const picked = new Set([...plots.flat(), ...phase, ...points.flat()]);
    return {
      runs: [{ scenario: ready.setup }],
      every: sampleSpacing(ready.setup.t as number),
      kept: mostKept,
      watched: typedOf(ready).columns.flatMap((name, i) => (picked.has(name) ? [i] : [])),
      // Typed equations may be much faster than the samples.
      ranges: true,
    };
  }

  protected chartsFor(): MotionChart[] {
    const curve = (label: string, i: number) => ({
      label,
      column: this.columnOf(label),
      colour: series(i),
    });
    return [
      ...this.picks.plots.map((names) => ({ title: "Time plot", curves: names.map(curve) })),
      ...(this.typed.hasEnergy ? [this.energyChart()] : []),
      { ...this.stepChart(), title: "Steps per unit of time" },
    ];
  }

  protected begin(isEdit: boolean): void {
    const axesBefore = String(this.picks?.phase);
    this.typed = typedOf(this.ready);
    this.picks = picksFor(this.ready);
    const { phase, points } = this.picks;
    this.phase = phase.map((name) => this.sourceOf(name));
    this.points = points.map((pair) => pair.map((coordinate) => this.sourceOf(coordinate)));
    this.isFieldSteady = !namesTime(this.ready.setup.equations as string);
    if (!isEdit || String(phase) !== axesBefore) this.field.release();

    const hasField =
      this.typed.isPlane && unknownsOf(this.typed).every((name) => phase.includes(name));
    this.drawing.node.hidden = points.length === 0;
    this.phasePlot.node.hidden = phase.length === 0 || hasField;
    this.field.canvas.node.hidden = this.fit.hidden = !hasField;
    this.pictures.hidden = points.length === 0 && phase.length === 0;

    [this.drawingExtent, this.phaseExtent] = [new Extent(), new Extent()];
    this.extend(this.foreseen);
  }

  protected override record(report: MotionReport): void {
    super.record(report);
    this.extend(rowsOf(report.runs[0], this.plan.watched.length));
    if (!this.field.canvas.node.hidden) this.showField();
  }

  protected override componentNames(): string[] {
    return this.typed.columns;
  }

  /** The unit is the user's own. */
  protected override timeText(t: number, digits = 5): string {
    return rounded(t, digits);
  }

  protected override readings(): Record<string, string> {
    const [{ t, y }] = this.report.runs;
    const values = (this.picks.plots[0] ?? []).map((name) => [
      `Value of ${name}`,
      reading(y[this.typed.columns.indexOf(name)], "", 6),
    ]);
    return { Time: reading(t, "", 5), ...Object.fromEntries(values), ...super.readings() };
  }

  private columnOf(name: string): number {
    return column.watched + this.plan.watched.indexOf(this.typed.columns.indexOf(name));
  }

  private sourceOf(coordinate: Coordinate): Source {
    if (typeof coordinate === "number") return { constant: coordinate };
    const parameter = this.typed.parameters.find(({ name }) => name === coordinate);
    if (parameter) return { constant: parameter.value ?? NaN };
    return { column: this.columnOf(coordinate), index: this.typed.columns.indexOf(coordinate) };
  }

  private pointIn(pair: Source[], valueIn: (column: number) => number): Point {
    return pair.map((s) => ("constant" in s ? s.constant : valueIn(s.column))) as Point;
  }

  private pointNow(pair: Source[]): Point {
    const [{ y }] = this.report.runs;
    return pair.map((s) => ("constant" in s ? s.constant : y[s.index])) as Point;
  }

  /** The latest samples of a point, and then where it is now. */
  private pathOf(pair: Source[], most: number): Point[] {
    const [samples] = this.history;
    const length = Math.min(samples[column.t].length, most);
    const first = samples[column.t].length - length;
    const at = (i: number) => this.pointIn(pair, (which) => samples[which][first + i]);
    return [...Array.from({ length }, (_, i) => at(i)), this.pointNow(pair)];
  }

  private extend(rows: Float64Array[]): void {
    for (const row of rows) {
      const valueIn = (which: number) => row[which];
      if (this.phase.length > 0) this.phaseExtent.add(this.pointIn(this.phase, valueIn));
      for (const pair of this.points) this.drawingExtent.add(this.pointIn(pair, valueIn));
    }
  }

  private showField(): void {
    const names = this.picks.phase;
    this.field.show({
      scenario: this.plan.runs[0].scenario,
      t: this.isFieldSteady ? 0 : this.report.t,
      names,
      isSwapped: names[0] !== this.typed.initial[0].name,
      isStretched: true,
    });
    this.field.frame(this.phaseExtent.bounds(true));
  }

  private startFrom(state: Point): void {
    const unknowns = unknownsOf(this.typed);
    void this.host.change((draft) => {
      unknowns.forEach((name, i) => {
        draft.initial = overridden(draft.initial, name, Number(state[i].toPrecision(6)));
      });
    });
    // Without a drawing, the whole trajectory appears at once.
    if (this.points.length > 0) this.host.play();
  }

  private drawPath(plane: Plane): void {
    const path = this.pathOf(this.phase, mostKept + 1);
    plane.line(path, { colour: series(0), width: 1.3 });
    plane.dots(path.slice(-1), 5, { colour: series(0) });
  }

  private paintPhase(sheet: Sheet): void {
    if (this.phase.length === 0) return;
    const plane = new Plane(sheet, this.phaseExtent.bounds(true), true);
    plane.grid(this.picks.phase[0], this.picks.phase[1]);
    this.drawPath(plane);
    plane.caption("Phase plot");
  }

  private paintPoints(sheet: Sheet): void {
    if (this.points.length === 0) return;
    const { rods, trail } = this.ready.setup.lab;
    const plane = new Plane(sheet, this.drawingExtent.bounds(false));
    plane.grid("", "");
    const moves = (pair: Source[]) => pair.some((source) => "column" in source);
    const moving = this.points.filter(moves);
    const placesOf = (pairs: Source[][]) => pairs.map((pair) => this.pointNow(pair));
    // The last of a chain tells most. Bodies that are not joined are equals.
    const trailed = !trail ? [] : moving.slice(rods ? -1 : 0);
    const trailLength = clamp(Math.round(trailDuration / this.plan.every), 100, 2500);
    for (const pair of trailed) {
      plane.trail(this.pathOf(pair, trailLength), trailLength, series(0));
    }
    if (rods) plane.line(placesOf(this.points), { colour: "ink", width: 2.5 });
    plane.dots(placesOf(this.points.filter((pair) => !moves(pair))), 4, { colour: "ink" });
    plane.dots(placesOf(moving), moving.length > 5 ? 5 : 8, { colour: series(0) });
  }
}

export const equations: ViewSpec = {
  name: "equations",
  tab: "Equations",
  title: "Your own equations",
  hint:
    "Write x' = … or x'' = … for each unknown, and its start as x(0) = …; " +
    "a line such as k = 2 makes a slider.",
  models: { equations: [1, 1] },
  options: { plots: null, phase: null, points: null, rods: true, trail: true, draft: null },
  presets: equationPresets,
  showsWholeRun: (ready) => picksFor(ready).points.length === 0,
  titleOf: (setup) => titleOf(setup.equations as string),
  fields: (ready) => [{ title: "Show", fields: pickFields(ready.setup, typedOf(ready)) }],
  create: (host) => new EquationsView(host),
};
