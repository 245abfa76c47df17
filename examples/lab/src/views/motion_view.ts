// What the views of a continuous run share: the engine's runs, their history, charts and table.
import type { Engine } from "../engine/engine";
import { column, type MotionReport, type RunReport } from "../engine/protocol";
import { modelOf, type Ready, type Scenario } from "../setup/setup";
import type { Canvas } from "../ui/canvas";
import { Charts, type ChartSpec } from "../ui/chart";
import { Envelope } from "../ui/envelope";
import { csvText, reading, rounded } from "../ui/numbers";
import { series } from "../ui/theme";
import { NothingRun, theEnd, type Host, type Progress, type View } from "./view";

export interface Plan {
  /** The first is the setup's own. */
  runs: { scenario: Scenario; rival?: number }[];
  /** The time between samples, and how many the history keeps and the charts first span. */
  every: number;
  kept: number;
  /** The charts show only one sample in this many. */
  stride?: number;
  watched: number[];
  traces?: boolean;
  /** The charts show how far the watched values range between samples. Not with a stride. */
  ranges?: boolean;
}

export type MotionChart = ChartSpec<{ run?: number; column: number }>;

/** How long the engine works before it reports, in milliseconds. */
const slice = 30;
const mostCells = 2e6;

function start(engine: Engine, { runs, every, watched, traces, ranges }: Omit<Plan, "kept">) {
  const texts = runs.map((run) => ({ ...run, scenario: JSON.stringify(run.scenario) }));
  return engine.ask("start", { runs: texts, every, watched, traces, ranges });
}

export function rowsOf({ samples }: RunReport, watched: number): Float64Array[] {
  const width = column.watched + watched;
  return Array.from({ length: samples.length / width }, (_, i) =>
    samples.subarray(i * width, (i + 1) * width),
  );
}

/** Runs a plan as fast as it can, and hands over each report. */
export async function runThrough(
  engine: Engine,
  plan: Omit<Plan, "kept">,
  until: number,
  see: (report: MotionReport) => void,
): Promise<void> {
  engine.interrupt();
  let report = await start(engine, plan);
  for (see(report); !report.over && report.t < until; see(report)) {
    report = await engine.ask("advance", { to: until, milliseconds: 100 });
  }
}

export abstract class MotionView implements View {
  abstract readonly stage: HTMLElement;
  readonly tools: HTMLElement[] = [];
  readonly panels: HTMLElement[];

  protected abstract readonly canvases: Canvas[];
  protected readonly charts: Charts<{ run?: number; column: number }>;
  /** These three always belong together, and are set before anything is painted. */
  protected ready!: Ready;
  protected plan!: Plan;
  protected report!: MotionReport;
  /** The latest samples, by run, then column, then sample. */
  protected history: number[][][] = [];

  private readonly engine: Engine;
  private readonly exporter: Engine;
  /** The whole of each run for the charts: how many samples it has had, and each column. */
  private overviews: { samples: number; columns: Envelope[] }[] = [];
  private seconds = 0;

  constructor(protected readonly host: Host) {
    this.engine = host.newEngine();
    this.exporter = host.newEngine();
    this.charts = new Charts(host.signal, (t) => this.timeText(t, 6));
    this.panels = [this.charts.node];
  }

  protected abstract planFor(ready: Ready): Plan;
  protected abstract chartsFor(): MotionChart[];
  /** A run has started; its first report follows. */
  protected abstract begin(isEdit: boolean): void;

  async load(ready: Ready, isEdit: boolean, t: number): Promise<Progress> {
    this.engine.interrupt();
    const plan = this.planFor(ready);
    const report = await start(this.engine, plan);
    const later = t > 0 && (await this.engine.ask("advance", { to: t, milliseconds: 4 * slice }));
    [this.ready, this.plan, this.report, this.seconds] = [ready, plan, report, 0];
    const length = column.watched + plan.watched.length;
    this.history = plan.runs.map(() => Array.from({ length }, () => []));
    this.overviews = plan.runs.map(() => ({
      samples: 0,
      columns: Array.from({ length }, () => new Envelope()),
    }));
    this.begin(isEdit);
    this.charts.arrange(this.chartsFor());
    this.record(report);
    if (later) this.record(later);
    return this.present();
  }

  restyle(ready: Ready): void {
    this.ready = ready;
    for (const canvas of this.canvases) canvas.refresh();
  }

  async advance(to: number | "step"): Promise<Progress> {
    let report = await this.engine.ask("advance", { to, milliseconds: slice });
    // A long step holds many samples, and is still to be taken whole.
    while (to === "step" && report.t < report.goal && !report.over) {
      this.record(report);
      report = await this.engine.ask("advance", { to: report.goal, milliseconds: slice });
    }
    this.record(report);
    return this.present();
  }

  /** As `odestep run --every --csv` writes it. */
  async csv(): Promise<string> {
    const hasRival = this.plan.runs[0].rival !== undefined;
    const header = ["t", ...this.componentNames(), "energy", ...(hasRival ? ["twin_gap"] : [])];
    const [rows] = await this.tabulate(this.plan.runs, this.plan.every);
    const cells = (row: Float64Array) => [
      tidyTime(row[column.t]),
      ...row.subarray(column.watched),
      row[column.energy],
      row[column.gap],
    ];
    return csvText(
      header,
      rows.map((row) => cells(row).slice(0, header.length)),
    );
  }

  /** The first run's rows, as far as a moment's work takes it. It ends the run that is on show. */
  protected async glimpse(plan: Plan): Promise<Float64Array[]> {
    this.engine.interrupt();
    await start(this.engine, plan);
    const { runs } = await this.engine.ask("advance", { to: theEnd, milliseconds: 3 * slice });
    return rowsOf(runs[0], plan.watched.length);
  }

  protected timeText(t: number, digits = 5): string {
    return `${rounded(t, digits)} s`;
  }

  protected componentNames(): string[] {
    const { initial } = modelOf(this.host.catalogue, this.ready.setup.model);
    const length = this.ready.coordinates;
    return initial.flatMap(({ name }) => Array.from({ length }, (_, i) => `${name}[${i}]`));
  }

  /** Each run's rows until now. They are run again, since the whole state is not kept. */
  protected async tabulate(runs: Plan["runs"], finest: number): Promise<Float64Array[][]> {
    const watched = this.componentNames().map((_, i) => i);
    const until = this.report.t;
    if (until === 0) throw new NothingRun();
    let every = finest;
    while ((until / every) * (column.watched + watched.length) * runs.length > mostCells)
      every *= 10;
    const rows: Float64Array[][] = runs.map(() => []);
    await runThrough(this.exporter, { runs, every, watched }, until, (report) =>
      report.runs.forEach((run, i) => rowsOf(run, watched.length).forEach((r) => rows[i].push(r))),
    );
    this.exporter.stop();
    return rows;
  }

  protected energyChart(): MotionChart {
    const { energyUnit } = modelOf(this.host.catalogue, this.ready.setup.model);
    const conserves = this.ready.conservesEnergy;
    const energy = energyUnit ? `Energy (${energyUnit})` : "Energy";
    return {
      title: conserves ? "Energy error, relative" : energy,
      curves: [{ column: conserves ? column.energyError : column.energy, colour: series(2) }],
    };
  }

  protected stepChart(): MotionChart {
    return {
      title: "Steps per simulated second",
      logarithmic: true,
      curves: [{ column: column.stepRate, colour: series(3) }],
    };
  }

  protected readings(): Record<string, string> {
    const [run] = this.report.runs;
    const { energyUnit } = modelOf(this.host.catalogue, this.ready.setup.model);
    return {
      ...(run.energy !== null && { Energy: reading(run.energy, energyUnit, 6) }),
      ...(this.ready.conservesEnergy && {
        "Worst energy error": reading(run.worstEnergyError, "", 2),
      }),
    };
  }

  /** Only the setup's own run counts, unless a view says otherwise. */
  protected ending(): Pick<Progress, "t" | "over" | "ending" | "failures"> {
    const [{ t, failure, isStoppedByEvent }] = this.report.runs;
    const failures = failure ? [`Stopped at t = ${this.timeText(t)}: ${failure}.`] : [];
    const ending = isStoppedByEvent ? "An event has stopped the run." : undefined;
    return { t, over: this.report.over || failure !== null, ending, failures };
  }

  /** The runs whose instability is told, each with its name. */
  protected namedRuns(): [string, RunReport][] {
    return [[this.ready.setup.method, this.report.runs[0]]];
  }

  private instabilities(): string[] {
    const lines = new Map<string, string>();
    for (const [name, { instability }] of this.namedRuns()) {
      if (!instability || lines.has(name)) continue;
      const { t, cause } = instability;
      lines.set(name, `${name} has gone unstable after t = ${this.timeText(t)}: ${cause}.`);
    }
    return [...lines.values()];
  }

  protected record(report: MotionReport): void {
    this.report = report;
    this.seconds += report.seconds;
    const { stride = 1, watched, kept, ranges } = this.plan;
    report.runs.forEach((run, i) => {
      const overview = this.overviews[i];
      for (const [k, row] of rowsOf(run, watched.length).entries()) {
        row.forEach((value, j) => this.history[i][j].push(value));
        if (overview.samples++ % stride > 0) continue;
        row.forEach((value, j) => {
          const envelope = overview.columns[j];
          if (!ranges) return envelope.add(value);
          // The other columns come twice, to stay in step with the two ends of a range.
          const first = 2 * (k * watched.length + j - column.watched);
          envelope.add(j < column.watched ? value : run.ranges[first]);
          envelope.add(j < column.watched ? value : run.ranges[first + 1]);
        });
      }
    });
    const longest = Math.max(...this.history.map((columns) => columns[column.t].length));
    const excess = longest - kept - 1;
    if (excess > 0) for (const values of this.history.flat()) values.splice(0, excess);
  }

  private showCharts(): void {
    const { overviews, plan } = this;
    const farthest = overviews.reduce((a, b) => (b.samples > a.samples ? b : a));
    const times = farthest.columns[column.t];
    const firstSpan = Math.min(plan.kept * plan.every, this.ready.setup.t as number);
    this.charts.show(
      times.values(),
      (curve) => overviews[curve.run ?? 0].columns[curve.column].values(times),
      [0, Math.max(firstSpan, this.report.t)],
    );
  }

  private present(): Progress {
    const { report } = this;
    this.showCharts();
    for (const canvas of this.canvases) canvas.refresh();
    // The setup's own run, as `odestep run` counts it, and its share of the work.
    const [{ steps }] = report.runs;
    const allSteps = report.runs.reduce((sum, run) => sum + run.steps, 0);
    return {
      ...this.ending(),
      steps,
      seconds: allSteps > 0 ? (this.seconds * steps) / allSteps : this.seconds,
      readings: this.readings(),
      instabilities: this.instabilities(),
      notes: this.ready.warnings.map((warning) => `Note: ${warning}.`),
    };
  }
}

/** Without the last digit's rounding, so that 3 × 0.1 reads 0.3. */
export const tidyTime = (t: number) => Number(t.toPrecision(15));
