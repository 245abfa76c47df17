// One coordinate: its motion, its phase plot and its Poincaré section.
import type { Engine } from "../engine/engine";
import { column, type MotionReport } from "../engine/protocol";
import { modelOf, type Ready } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box } from "../ui/dom";
import { count, reading, rounded } from "../ui/numbers";
import { Plane, around, largest, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import { MotionView, rowsOf, runThrough, type MotionChart, type Plan } from "./motion_view";
import { oscillatorPresets } from "./presets";
import type { Host, ViewSpec } from "./view";

const sectionPeriods = 3000;
/** Without a force the points only fall to rest or keep to one orbit, so a few tell all. */
const unforcedPeriods = 100;

function phasePlane(sheet: Sheet, [q, v]: Point): Plane {
  const plane = new Plane(sheet, around([0, 0], 1.25 * q || 1, 1.25 * v || 1), true);
  plane.grid("q (m)", "v (m/s)");
  return plane;
}

/** One point for each small square of the picture that has any. */
function distinct(plane: Plane, points: Point[]): Point[] {
  const square = (point: Point) => String(plane.pixel(point).map((x) => Math.round(x / 2)));
  return [...new Map(points.map((point) => [square(point), point])).values()];
}

/** A periodic motion puts thousands of points on a few spots, so the spots set the dots' size. */
function drawSection(plane: Plane, section: Point[]): void {
  const pen = { colour: series(4) };
  plane.dots(section, distinct(plane, section).length > 300 ? 0.9 : 2.5, pen);
  const late = distinct(plane, section.slice(Math.floor(section.length / 2)));
  if (late.length > 16) return;
  plane.dots(late, 5, pen);
  plane.dots(late, 10, { ...pen, width: 1.5 });
}

class OscillatorView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly sectionCanvas: Canvas;
  private readonly sectioner: Engine;
  private section: Point[] = [];
  private sectionFailed = false;
  /** The largest q and v so far. */
  private extent: Point = [0, 0];

  constructor(host: Host) {
    super(host);
    this.sectioner = host.newEngine();
    this.canvases = [
      new Canvas(host.signal, "The mass on its spring", (sheet) => this.paintMass(sheet)),
      new Canvas(host.signal, "Phase plot", (sheet) => this.paintPhase(sheet)),
    ];
    this.sectionCanvas = new Canvas(host.signal, "Poincaré section", (s) => this.paintSection(s));
    const nodes = [...this.canvases, this.sectionCanvas].map((canvas) => canvas.node);
    this.stage = box("stage oscillator", ...nodes);
  }

  protected planFor({ setup, period }: Ready): Plan {
    // From 40 to 400 samples in the quickest swing, at round times.
    const { omega0, k1 = 0 } = setup.parameters as Record<string, number | undefined>;
    const quickest = Math.min(period ?? 5, 6 / Math.abs(omega0 ?? Math.sqrt(Math.abs(k1))));
    const every = 10 ** Math.floor(Math.log10(quickest / 40));
    const kept = Math.min(Math.round((20 * (period ?? quickest)) / every), 12_000);
    return { runs: [{ scenario: setup }], every, kept, watched: [0, 1] };
  }

  protected chartsFor(): MotionChart[] {
    const position: MotionChart = {
      title: "Displacement (m)",
      curves: [{ label: this.ready.setup.method, column: column.watched, colour: series(0) }],
    };
    if (!this.ready.hasExact) return [position, this.energyChart(), this.stepChart()];
    position.curves.push({ label: "exact", column: column.exact, colour: series(1), dashed: true });
    const error: MotionChart = {
      title: "Error against the exact solution (m)",
      logarithmic: true,
      curves: [{ column: column.exactError, colour: series(1) }],
    };
    return [position, error, this.energyChart(), this.stepChart()];
  }

  protected begin(): void {
    this.extent = [0, 0];
    this.host.background("The Poincaré section cannot be made", this.cutSection());
  }

  protected override record(report: MotionReport): void {
    super.record(report);
    const [q, v] = [0, 1].map((i) => largest(this.history[0][column.watched + i]));
    this.extent = [Math.max(this.extent[0], q), Math.max(this.extent[1], v)];
  }

  protected override readings(): Record<string, string> {
    const error = reading(this.history[0][column.exactError].at(-1), "m", 2);
    return { ...super.readings(), ...(this.ready.hasExact && { "Error in q": error }) };
  }

  /** Runs far ahead of the picture, in a worker of its own. */
  private async cutSection(): Promise<void> {
    const { setup, period } = this.ready;
    [this.section, this.sectionFailed] = [[], false];
    this.sectioner.interrupt();
    this.sectionCanvas.refresh();
    if (period === null) return;
    const t = (setup.parameters.f ? sectionPeriods : unforcedPeriods) * period;
    const plan = { runs: [{ scenario: { ...setup, t } }], every: period, watched: [0, 1] };
    await runThrough(this.sectioner, plan, t, ({ runs: [run] }) => {
      this.sectionFailed = run.failure !== null;
      // A failed run's last row falls between the strobes.
      for (const row of rowsOf(run, 2).slice(0, this.sectionFailed ? -1 : undefined)) {
        this.section.push([row[column.watched], row[column.watched + 1]]);
      }
      this.sectionCanvas.refresh();
    });
  }

  private paintMass(sheet: Sheet): void {
    if (!this.history.length) return;
    const reach = this.extent[0] || 1;
    const bounds = { left: -2.1 * reach, right: 1.9 * reach, bottom: -0.9, top: 1.5 };
    const plane = new Plane(sheet, bounds, true);
    const mass: Point = [this.report.runs[0].y[0], 0];
    const wall = -1.8 * reach;
    plane.line(
      [
        [0, -0.7],
        [0, 0.7],
      ],
      { colour: "faint", width: 1, dashed: true },
    );
    plane.spring([wall, 0], mass, 10, { colour: "faint" }, 12);
    plane.line(
      [
        [wall, -0.6],
        [wall, 0.6],
      ],
      { colour: "ink", width: 4 },
    );
    plane.dots([mass], 15, { colour: series(0) });
    plane.caption(modelOf(this.host.catalogue, this.ready.setup.model).about);
  }

  private paintPhase(sheet: Sheet): void {
    if (!this.history.length) return;
    const plane = phasePlane(sheet, this.extent);
    const [qs, vs] = this.history[0].slice(column.watched);
    const [q, v] = this.report.runs[0].y;
    plane.line([...qs.map((x, i): Point => [x, vs[i]]), [q, v]], { colour: series(0), width: 1.2 });
    plane.dots([[q, v]], 5, { colour: series(0) });
    plane.caption("Phase plot");
  }

  private paintSection(sheet: Sheet): void {
    if (!this.history.length) return;
    const { period } = this.ready;
    const [q, v] = [0, 1].map((i) => largest(this.section.map((point) => point[i])));
    // Points on one axis would otherwise have their rounding spread over the picture.
    const extent: Point = [Math.max(q, v / 10), Math.max(v, q / 10)];
    // With room above for the two lines of text.
    const plane = phasePlane(sheet, [extent[0], 1.4 * extent[1]]);
    drawSection(plane, this.section);
    plane.caption("Poincaré section");
    const strobes = `${count(this.section.length)} points, ${rounded(period ?? 0, 3)} s apart`;
    const about = period === null ? "needs a force with a frequency" : strobes;
    plane.label(about, [sheet.width - 8, 32], "right");
    if (this.sectionFailed) plane.label("then the run fails", [sheet.width - 8, 48], "right");
    this.sectionCanvas.node.ariaLabel = `Poincaré section: ${about}`;
  }
}

export const oscillators: ViewSpec = {
  name: "oscillators",
  tab: "Oscillators",
  title: "Oscillators",
  hint: "The presets offer the other models.",
  models: { oscillator: [1, 1], duffing: [1, 1], duffing_forced: [1, 1] },
  options: {},
  presets: oscillatorPresets,
  sliders: {
    zeta: { min: 0, max: 2 },
    f: { min: 0, max: 2 },
    Omega: { min: 0, max: 6 },
    a: { min: -0.2, max: 3.8 },
    delta: { min: 0, max: 1 },
  },
  create: (host) => new OscillatorView(host),
};
