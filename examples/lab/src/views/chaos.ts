// The double pendulum's flip-time map, beside the pendulum of one of its pixels.
import type { Engine } from "../engine/engine";
import { column } from "../engine/protocol";
import { mapSizes } from "../setup/accept";
import { listOf, type Ready } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box, button, element } from "../ui/dom";
import { clamp, count, csvText, reading, rounded } from "../ui/numbers";
import { Plane, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import { FlipMap, never, ramp, rampSpan } from "./flip_map";
import { MotionView, type MotionChart, type Plan } from "./motion_view";
import { drawPendulum, drawTrail, reachOf } from "./pendulum_picture";
import { chaosPresets } from "./study_presets";
import { NothingRun, type Host, type ViewSpec } from "./view";

const wholeMap = [0, 0, Math.PI];

const arrowKeys: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

class ChaosView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly map: FlipMap;
  private readonly mapCanvas: Canvas;
  private readonly timer: Engine;
  private readonly scale = box("scale");
  private readonly progress = element("progress", { ariaLabel: "Map" });
  private readonly flip = element("p", { className: "flip", ariaLive: "polite" });
  private mapFor = "";
  private plane?: Plane;

  constructor(host: Host) {
    super(host);
    this.timer = host.newEngine();
    const label = "Map of flip times. A click or the arrow keys choose a start.";
    this.mapCanvas = new Canvas(host.signal, label, (sheet) => this.paintMap(sheet));
    this.map = new FlipMap(host, () => this.mapCanvas.refresh());
    this.canvases = [new Canvas(host.signal, "The chosen pendulum", (s) => this.paintPendulum(s))];
    this.stage = box(
      "stage chaos",
      box("pane", this.mapCanvas.node, this.progress),
      box("pane", this.canvases[0].node, this.flip),
      this.scale,
    );
    this.tools.push(
      button("Zoom in", () => this.zoom(3)),
      button("Zoom out", () => this.zoom(1 / 3)),
    );

    const { node } = this.mapCanvas;
    Object.assign(node, { tabIndex: 0, role: "application", className: "map" });
    node.onclick = ({ offsetX, offsetY }) =>
      this.plane && this.choose(this.map.pixelOf(this.plane.point([offsetX, offsetY])));
    node.onkeydown = (event) => {
      const move = arrowKeys[event.key];
      if (!move) return;
      event.preventDefault();
      const stride = event.shiftKey ? 1 : Math.ceil(this.map.pixels / 32);
      const from = this.map.pixelOf(this.start());
      this.choose(
        from.map((i, axis) => clamp(i + stride * move[axis], 0, this.map.pixels - 1)) as Point,
      );
    };
  }

  override async csv(): Promise<string> {
    const { pixels, times, done } = this.map;
    if (done === 0) throw new NothingRun();
    const rows = [...times].flatMap((time, i) => {
      const flip = time === Infinity ? "none" : Number.isNaN(time) ? "failed" : time;
      return time === -1 ? [] : [[...this.map.anglesOf(i % pixels, Math.floor(i / pixels)), flip]];
    });
    return csvText(["q[0]", "q[1]", "flip_time"], rows);
  }

  protected planFor({ setup }: Ready): Plan {
    return { runs: [{ scenario: setup }], every: 0.01, kept: 3000, watched: [0, 1], traces: true };
  }

  protected chartsFor(): MotionChart[] {
    const curves = ["upper", "lower"].map((label, i) => ({
      label,
      column: column.watched + i,
      colour: series(i),
    }));
    return [
      { title: "Angles (rad); a flip passes ±π", curves },
      this.energyChart(),
      this.stepChart(),
    ];
  }

  protected begin(): void {
    const { setup } = this.ready;
    const { window, pixels } = setup.lab;
    const key = JSON.stringify({ ...setup, initial: setup.initial.v, lab: [window, pixels] });
    this.mapCanvas.refresh();
    this.host.background("The flip time cannot be found", this.timeFlip());
    if (key === this.mapFor) return;
    this.mapFor = key;
    this.host.background("The map cannot be made", this.map.fill(setup));

    const end = setup.t as number;
    const [colours, dark] = [box("ramp"), box("ramp never")];
    colours.style.background = `linear-gradient(to right, ${ramp})`;
    dark.style.background = never;
    const soonest = `Flips after ${rounded(end / rampSpan, 2)} s`;
    this.scale.replaceChildren(soonest, colours, `${rounded(end)} s`, dark, "not by then");
  }

  private start(): Point {
    return listOf(this.ready.setup.initial.q, 2) as Point;
  }

  private async timeFlip(): Promise<void> {
    this.timer.interrupt();
    this.flip.textContent = "";
    const { setup } = this.ready;
    const request = { scenario: JSON.stringify(setup), angles: this.start() };
    const [time] = (await this.timer.ask("flips", request)).times;
    const otherwise = time === Infinity ? `No flip within ${setup.t} s` : "The run fails first";
    const flips = this.start().some((angle) => Math.abs(angle) > Math.PI)
      ? "Starts beyond the top"
      : `Flips at ${reading(time, "s", 5)}`;
    this.flip.textContent = Number.isFinite(time) ? flips : otherwise;
  }

  private choose(pixel: Point): void {
    const q = this.map.anglesOf(...pixel);
    // An arrow key that is held down repeats.
    void this.host.drag((draft) => (draft.initial.q = q)).then(() => this.host.play());
  }

  /** About the chosen start, as far as the map's edges allow. */
  private zoom(factor: number): void {
    void this.host.change(({ lab }) => {
      const halfWidth = clamp((lab.window as number[])[2] / factor, 1e-9, Math.PI);
      const centre = this.start().map((q) => clamp(q, halfWidth - Math.PI, Math.PI - halfWidth));
      lab.window = [...centre, halfWidth];
    });
  }

  private paintMap(sheet: Sheet): void {
    if (!this.history.length) return;
    const { bounds, image, done, failures, pixels } = this.map;
    // With room for the numbers on the left and below.
    const margin = (bounds.right - bounds.left) / Math.min(sheet.width, sheet.height);
    const plane = new Plane(sheet, {
      left: bounds.left - 44 * margin,
      right: bounds.right + 8 * margin,
      bottom: bounds.bottom - 26 * margin,
      top: bounds.top + 26 * margin,
    });
    this.plane = plane;
    const [x, y] = plane.pixel([bounds.left, bounds.top]);
    const side = (bounds.right - bounds.left) * plane.scale[0];
    sheet.context.globalAlpha = 1;
    sheet.context.imageSmoothingEnabled = side * devicePixelRatio < 2 * pixels;
    sheet.context.drawImage(image, x, y, side, side);
    plane.grid("q[0]", "q[1] (rad)", { hasLines: false });
    plane.dots([this.start()], 7, { colour: "ink", width: 4.5 });
    plane.dots([this.start()], 7, { colour: "paper", width: 2 });
    plane.caption(
      `${count(done)} pendulums${failures ? `, ${count(failures)} failed (grey)` : ""}`,
    );
    this.progress.value = done / pixels ** 2;
    this.progress.classList.toggle("complete", done === pixels ** 2);
  }

  private paintPendulum(sheet: Sheet): void {
    if (!this.history.length) return;
    const plane = new Plane(sheet, reachOf(this.ready));
    const { bodies } = this.report.runs[0];
    plane.grid("x (m)", "y (m)");
    drawTrail(plane, this.history[0], bodies, series(0));
    drawPendulum(plane, this.ready, bodies, series(0));
  }
}

export const chaos: ViewSpec = {
  name: "chaos",
  tab: "Chaos map",
  title: "When does it flip?",
  hint: "A pixel's colour is how soon a link flips from that start. Click one to watch it.",
  models: { pendulum: [2, 2] },
  options: { window: wholeMap, pixels: 256 },
  presets: chaosPresets,
  fields: ({ setup }) => [
    {
      title: "Map",
      fields: [
        {
          key: "pixels",
          label: "Resolution",
          text: String(setup.lab.pixels),
          choices: mapSizes.map((size) => [String(size), `${size} × ${size}`]),
          apply: (draft, text) => (draft.lab.pixels = Number(text)),
        },
      ],
    },
  ],
  create: (host) => new ChaosView(host),
};
