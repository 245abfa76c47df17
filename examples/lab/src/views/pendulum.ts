// The n-pendulum, and its twin.
import { column, type MotionReport } from "../engine/protocol";
import { flagField } from "../setup/fields";
import { parseNumber } from "../setup/parse";
import { listOf, type Ready } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box, button, latestOnly } from "../ui/dom";
import { editable, reading } from "../ui/numbers";
import { Plane, pointsOf, type Bounds, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import { MotionView, rowsOf, type MotionChart, type Plan } from "./motion_view";
import { Trace, drawPendulum, drawTrail, reachOf } from "./pendulum_picture";
import { pendulumPresets } from "./presets";
import type { Host, ViewSpec } from "./view";

const distance = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** The angles that bring one bob near the target. The links below it keep their directions. */
function anglesReaching(bobs: Point[], lengths: number[], held: number, target: Point): number[] {
  const joints: Point[] = [[0, 0], ...bobs];
  const angle = (i: number) =>
    Math.atan2(joints[i + 1][0] - joints[i][0], joints[i][1] - joints[i + 1][1]);
  const angles = bobs.map((_, i) => angle(i));
  const pull = (joint: number, towards: number, length: number) => {
    const [[x, y], [x0, y0]] = [joints[joint], joints[towards]];
    const share = length / (distance([x, y], [x0, y0]) || 1);
    joints[joint] = [x0 + (x - x0) * share, y0 + (y - y0) * share];
  };
  // Pulls the chain to the target, then back to the pivot, until both ends fit.
  for (let round = 0; round < 20; ++round) {
    joints[held + 1] = target;
    for (let i = held; i > 0; --i) pull(i, i + 1, lengths[i]);
    for (let i = 0; i <= held; ++i) pull(i + 1, i, lengths[i]);
  }
  return angles.map((kept, i) => Number((i <= held ? angle(i) : kept).toFixed(4)));
}

class PendulumView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly trace = new Trace();
  private plane?: Plane;
  private reach?: Bounds;
  private held?: number;

  constructor(host: Host) {
    super(host);
    const canvas = new Canvas(host.signal, "The pendulum", (sheet) => this.paint(sheet));
    this.canvases = [canvas];
    this.stage = box("stage", canvas.node);
    this.tools.push(button("Random start", () => this.randomise()));
    this.letDrag(canvas.node);
  }

  protected planFor({ setup, coordinates: n }: Ready): Plan {
    const watched = n <= 3 ? [0, 1, 2].slice(0, n) : [0, n >> 1, n - 1];
    const plan = { every: 0.01, kept: 2000, watched, traces: true };
    if (!setup.lab.twin) return { ...plan, runs: [{ scenario: setup }] };
    const q = listOf(setup.initial.q, n);
    q[n - 1] += setup.lab.hair as number;
    const twin = { ...setup, initial: { ...setup.initial, q }, energy_margin: undefined };
    return { ...plan, runs: [{ scenario: setup, rival: 1 }, { scenario: twin }] };
  }

  protected chartsFor(): MotionChart[] {
    const curves = this.plan.watched.map((link, i) => ({
      label: `link ${link + 1}`,
      column: column.watched + i,
      colour: series([0, 4, 5][i]),
    }));
    const gap: MotionChart = {
      title: "Distance from the twin",
      logarithmic: true,
      curves: [{ column: column.gap, colour: series(1) }],
    };
    const first = [{ title: "Angles (rad)", curves }, ...(this.ready.setup.lab.twin ? [gap] : [])];
    return [...first, this.energyChart(), this.stepChart()];
  }

  protected begin(): void {
    this.trace.clear();
    if (this.held === undefined) this.reach = reachOf(this.ready);
  }

  protected override record(report: MotionReport): void {
    for (const row of rowsOf(report.runs[0], this.plan.watched.length)) {
      this.trace.add([row[column.x], row[column.y]]);
    }
    super.record(report);
  }

  protected override readings(): Record<string, string> {
    const gap = reading(this.history[0][column.gap].at(-1), "", 3);
    return { ...super.readings(), ...(this.ready.setup.lab.twin && { "Twin distance": gap }) };
  }

  private paint(sheet: Sheet): void {
    if (!this.reach) return;
    const plane = (this.plane = new Plane(sheet, this.reach));
    const { lab } = this.ready.setup;
    plane.grid("x (m)", "y (m)");
    if (lab.trace) this.trace.draw(plane, series(0));
    for (const [i, { bodies }] of [...this.report.runs.entries()].reverse()) {
      if (lab.trail) drawTrail(plane, this.history[i], bodies, series(i));
      drawPendulum(plane, this.ready, bodies, series(i));
    }
    plane.caption("Drag a bob to set the start");
  }

  private randomise(): void {
    void this.host.change((draft) => {
      const angle = () => Number(((2 * Math.random() - 1) * Math.PI).toFixed(3));
      draft.initial = { q: Array.from({ length: draft.parameters.n as number }, angle), v: 0 };
    });
  }

  private bobAt(pixel: Point): number | undefined {
    const plane = this.plane;
    if (!plane) return undefined;
    const bobs = pointsOf(this.report.runs[0].bodies);
    const distances = bobs.map((bob) => distance(plane.pixel(bob), pixel));
    const nearest = Math.min(...distances);
    return nearest < 28 ? distances.indexOf(nearest) : undefined;
  }

  private letDrag(canvas: HTMLCanvasElement): void {
    const pullTo = latestOnly(([held, target]: [number, Point]) =>
      this.host.drag((draft) => {
        const bobs = pointsOf(this.report.runs[0].bodies);
        // A number of links that was typed just before the drag may not be on show yet.
        if (bobs.length !== draft.parameters.n || held >= bobs.length) return;
        const lengths = listOf(draft.parameters.l, bobs.length);
        draft.initial = { q: anglesReaching(bobs, lengths, held, target), v: 0 };
      }),
    );
    canvas.onpointerdown = (event) => {
      this.held = this.bobAt([event.offsetX, event.offsetY]);
      if (this.held === undefined) return;
      canvas.setPointerCapture(event.pointerId);
      this.host.hold(true);
    };
    canvas.onpointermove = ({ offsetX, offsetY }) => {
      if (this.held !== undefined && this.plane) {
        pullTo([this.held, this.plane.point([offsetX, offsetY])]);
      } else {
        canvas.style.cursor = this.bobAt([offsetX, offsetY]) === undefined ? "" : "grab";
      }
    };
    canvas.onlostpointercapture = () => {
      this.held = undefined;
      this.reach = reachOf(this.ready);
      this.host.hold(false);
    };
    // A finger on a bob drags it, and anywhere else scrolls the page.
    const keepStill = (event: Event) => this.held !== undefined && event.preventDefault();
    canvas.addEventListener("touchstart", keepStill, { passive: false });
  }
}

export const pendulum: ViewSpec = {
  name: "pendulum",
  tab: "Pendulum",
  title: "The n-pendulum",
  hint: "Give one mass or length for all links, or one for each.",
  models: { pendulum: [1, 1000] },
  options: { trail: true, trace: false, twin: false, hair: 1e-6 },
  presets: pendulumPresets,
  sliders: { g: { min: 0, max: 25 } },
  fields: ({ setup }) => [
    {
      title: "Show",
      fields: [
        flagField(setup, "trail", "Fading trail"),
        flagField(setup, "trace", "Full trace"),
        flagField(setup, "twin", "Twin"),
        {
          key: "hair",
          label: "The twin's last angle differs by",
          unit: "rad",
          text: editable(setup.lab.hair as number),
          apply: (draft, text) => (draft.lab.hair = parseNumber(text)),
        },
      ],
    },
  ],
  create: (host) => new PendulumView(host),
};
