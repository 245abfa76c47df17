// Coupled pendulums, the spring chain and the linear models.
import type { Engine } from "../engine/engine";
import { column, type Modes } from "../engine/protocol";
import { Refusal, listOf, modelOf, type Ready } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box, button, element, options } from "../ui/dom";
import { clamp, count, reading } from "../ui/numbers";
import { Plane, around, largest, pointsOf, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import { MotionView, type MotionChart, type Plan } from "./motion_view";
import { drawPendulum } from "./pendulum_picture";
import { springPresets } from "./presets";
import type { Host, ViewSpec } from "./view";

/** Of a longer row, only this many are drawn as bodies. */
const mostDrawn = 10;
const mostModeButtons = 6;
const modeAmplitude = 0.25;

class SpringsView extends MotionView {
  readonly stage: HTMLElement;
  protected readonly canvases: Canvas[];
  private readonly modeList = box("modes");
  private readonly modePanel = box(
    "card",
    element("h2", {}, "Start in a normal mode"),
    this.modeList,
  );
  private readonly analyst: Engine;
  private modes?: Promise<Modes>;
  private modesFor = "";
  private modeLife = new AbortController();
  private amplitude = 0;
  private firstDrawn = 0;

  constructor(host: Host) {
    super(host);
    this.analyst = host.newEngine();
    this.canvases = [
      new Canvas(host.signal, "The bodies and their springs", (sheet) => this.paintBodies(sheet)),
      new Canvas(host.signal, "The displacement of each body", (sheet) => this.paintShape(sheet)),
    ];
    this.stage = box("stage springs", ...this.canvases.map((canvas) => canvas.node));
    this.panels.unshift(this.modePanel);
    host.signal.addEventListener("abort", () => this.modeLife.abort());
  }

  protected planFor({ setup, coordinates: n }: Ready): Plan {
    const watched = n <= 3 ? [0, 1, 2].slice(0, n) : [0, n >> 1, n - 1];
    const every = n > 1000 ? 0.1 : 0.02;
    return { runs: [{ scenario: setup }], every, kept: Math.round(40 / every), watched };
  }

  protected chartsFor(): MotionChart[] {
    const curves = this.plan.watched.map((body, i) => ({
      label: `body ${count(body + 1)}`,
      column: column.watched + i,
      colour: series([0, 1, 4][i]),
    }));
    return [{ title: this.quantity(), curves }, this.energyChart(), this.stepChart()];
  }

  protected begin(): void {
    const { setup, coordinates: n } = this.ready;
    const q = listOf(setup.initial.q, n).map(Math.abs);
    // The displacements of a few bodies can be read from the bodies themselves.
    this.canvases[1].node.hidden = n <= 3;
    this.stage.classList.toggle("rows", n > 3);
    this.amplitude = 0;
    this.firstDrawn = clamp(q.indexOf(largest(q)) - mostDrawn / 2, 0, Math.max(n - mostDrawn, 0));
    this.modePanel.hidden = setup.model !== "chain" && setup.model !== "coupled_pendulums";
    const key = JSON.stringify([setup.model, setup.parameters]);
    if (this.modePanel.hidden || key === this.modesFor) return;
    this.modesFor = key;
    this.host.background("The modes cannot be found", this.findModes());
  }

  private quantity(): string {
    const [{ unit }] = modelOf(this.host.catalogue, this.ready.setup.model).initial;
    return unit === "rad" ? "Angle (rad)" : `Displacement (${unit})`;
  }

  private async findModes(): Promise<void> {
    this.analyst.interrupt();
    this.modeList.inert = true;
    try {
      this.modes = this.analyst.ask("modes", { scenario: JSON.stringify(this.ready.setup) });
      this.offer(await this.modes);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.modeList.replaceChildren(element("p", { className: "note" }, `None: ${error.message}.`));
    }
    this.modeList.inert = false;
  }

  /** The button may be of the setup before, if a value was typed just before the click. */
  private async startIn(mode: number): Promise<void> {
    const modes = await (this.modes as Promise<Modes>);
    if (mode >= modes.omega.length) throw new Refusal(`there are only ${modes.omega.length}`);
    const q = shapeOf(modes, mode).map((x) => Number((modeAmplitude * x).toFixed(12)));
    await this.host.change((draft) => (draft.initial = { q, v: 0 }));
  }

  private offer(modes: Modes): void {
    const { omega } = modes;
    this.modeLife.abort();
    this.modeLife = new AbortController();
    const n = omega.length;
    const nameOf = (mode: number) => `Mode ${mode + 1}: ${reading(omega[mode], "rad/s")}`;
    const choose = (mode: number) =>
      this.host.background("That mode cannot be started", this.startIn(mode));
    const buttons = Array.from({ length: Math.min(n, mostModeButtons) }, (_, mode) => {
      const sketch = new Canvas(this.modeLife.signal, "", (sheet) =>
        drawShape(
          new Plane(sheet, around([(n + 1) / 2, 0], (n + 1) / 2, 1.3), true),
          shapeOf(modes, mode),
          2.5,
        ),
      );
      sketch.node.ariaHidden = "true";
      const node = button(nameOf(mode), () => choose(mode));
      node.prepend(sketch.node);
      return node;
    });
    const all = element(
      "select",
      { ariaLabel: "Any mode" },
      element("option", { hidden: true }, "Any mode…"),
    );
    all.append(...options([...omega].map((_, mode) => [String(mode), nameOf(mode)])));
    all.onchange = () => choose(Number(all.value));
    this.modeList.replaceChildren(...buttons, ...(n > mostModeButtons ? [all] : []));
  }

  private paintShape(sheet: Sheet): void {
    if (!this.history.length) return;
    const n = this.ready.coordinates;
    const q = [...this.report.runs[0].y.subarray(0, n)];
    this.amplitude = Math.max(this.amplitude, largest(q));
    const halfWidth = 0.56 * (n + 1);
    const bounds = around([0.49 * (n + 1), 0], halfWidth, 1.5 * this.amplitude || 1);
    const plane = new Plane(sheet, bounds, true);
    plane.grid("body", this.quantity(), { wholeX: true });
    drawShape(plane, q, n <= 30 ? 4 : 2);
  }

  private paintBodies(sheet: Sheet): void {
    if (!this.history.length) return;
    const { setup, coordinates: n } = this.ready;
    if (setup.model === "linear_double_pendulum") {
      const length = setup.parameters.l as number;
      const plane = new Plane(sheet, around([0, -length], 1.2 * length));
      drawPendulum(plane, this.ready, this.report.runs[0].bodies, series(0));
      return;
    }
    const [first, end] = [this.firstDrawn, Math.min(this.firstDrawn + mostDrawn, n)];
    const draw = setup.model === "coupled_pendulums" ? this.drawPendulums : this.drawMasses;
    const plane = draw.call(this, sheet, first, end);
    if (n > mostDrawn) plane.caption(`Bodies ${first + 1} to ${end} of ${count(n)}`);
  }

  private drawPendulums(sheet: Sheet, first: number, end: number): Plane {
    const { parameters } = this.ready.setup;
    const d = parameters.d as number;
    const length = Math.max(largest(listOf(parameters.l, 1)), parameters.b as number);
    const [left, right] = [first * d - 0.8 * length, (end - 1) * d + 0.8 * length];
    const plane = new Plane(sheet, { left, right, bottom: -1.2 * length, top: 0.2 * length });
    const { bodies, hooks } = this.report.runs[0];
    const [bobs, ends] = [bodies, hooks].map((all) => pointsOf(all.subarray(2 * first, 2 * end)));
    const size = clamp(0.08 * length * plane.scale[0], 3, 14);
    plane.line(
      [
        [left, 0],
        [right, 0],
      ],
      { colour: "faint", width: 3 },
    );
    bobs.forEach((bob, i) => {
      if (i > 0) plane.spring(ends[i - 1], ends[i], 0.6 * size, { colour: "faint" }, 8);
      plane.line([[(first + i) * d, 0], ends[i], bob], { colour: "ink", width: 2 });
    });
    bobs.forEach((bob, i) => plane.dots([bob], size, { colour: this.inkOf(first + i) }));
    return plane;
  }

  /** At rest they are a metre apart. */
  private drawMasses(sheet: Sheet, first: number, end: number): Plane {
    const { setup, coordinates: n } = this.ready;
    const { y } = this.report.runs[0];
    const plane = new Plane(sheet, { left: first - 0.3, right: end + 1.3, bottom: -0.5, top: 0.5 });
    const size = clamp(0.16 * plane.scale[0], 3, 20);
    const place = (i: number): Point => [i + 1 + (i >= 0 && i < n ? y[i] : 0), 0];
    const { ends } = setup.parameters;
    const walls = [...(ends !== "free_free" ? [-1] : []), ...(ends === "fixed_fixed" ? [n] : [])];
    const exists = (i: number) => (i >= 0 && i < n) || walls.includes(i);
    for (let i = first; setup.model === "chain" && i <= end; ++i) {
      if (!exists(i - 1) || !exists(i)) continue;
      plane.spring(place(i - 1), place(i), 0.5 * size, { colour: "faint" }, 5);
    }
    for (const wall of setup.model === "chain" ? walls : []) {
      plane.line(
        [
          [wall + 1, -0.35],
          [wall + 1, 0.35],
        ],
        { colour: "ink", width: 4 },
      );
    }
    for (let i = first; i < end; ++i) {
      plane.line(
        [
          [i + 1, -0.32],
          [i + 1, -0.24],
        ],
        { colour: "faint", width: 1 },
      );
      plane.dots([place(i)], size, { colour: this.inkOf(i) });
    }
    return plane;
  }

  /** Of a few bodies, each has the colour of its curve. */
  private inkOf(body: number) {
    return series(this.ready.coordinates <= 3 ? [0, 1, 4][body] : 0);
  }
}

function shapeOf({ omega, shapes }: Modes, mode: number): number[] {
  return [...shapes.subarray(mode * omega.length, (mode + 1) * omega.length)];
}

function drawShape(plane: Plane, q: number[], radius: number): void {
  const tops = q.map((value, i): Point => [i + 1, value]);
  const pen = { colour: series(0) };
  plane.line(
    [
      [1, 0],
      [q.length, 0],
    ],
    { colour: "faint", width: 1, opacity: 0.5 },
  );
  if (plane.scale[0] < 1.5 * radius) {
    plane.line(tops, pen);
    return;
  }
  plane.lines(
    tops.map((top) => [[top[0], 0], top]),
    { ...pen, opacity: 0.45 },
  );
  plane.dots(tops, radius, pen);
}

export const springs: ViewSpec = {
  name: "springs",
  tab: "Springs",
  title: "Coupled pendulums and spring chains",
  hint: "The presets offer the other models.",
  models: {
    coupled_pendulums: [1, 10_000],
    chain: [1, 10_000],
    linear: [1, 50],
    linear_double_pendulum: [2, 2],
  },
  options: {},
  presets: springPresets,
  sliders: { k: { min: 0.1, max: 1000, logarithmic: true } },
  create: (host) => new SpringsView(host),
};
