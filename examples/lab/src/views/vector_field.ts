// A plane of arrows that can be panned and zoomed, by mouse, fingers or keys.
import type { Engine } from "../engine/engine";
import type { Scenario } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { latestOnly } from "../ui/dom";
import { Plane, around, pointsOf, type Bounds, type Point } from "../ui/plane";
import type { Host } from "./view";

/** Between arrows, in pixels. */
const spacing = 36;

export interface PlaneSystem {
  scenario: Scenario;
  /** The time at which the arrows hold. */
  t: number;
  /** Of the axes, across and up. */
  names: string[];
  /** Whether the state's second component goes across. */
  isSwapped: boolean;
  /** Whether each axis has a scale of its own. */
  isStretched: boolean;
}

export class VectorField {
  readonly canvas: Canvas;
  private readonly engine: Engine;
  private readonly fingers = new Map<number, Point>();
  private system?: PlaneSystem;
  private isSteered = false;
  private wanted = around([0, 0], 1);
  private plane?: Plane;
  private arrows: [at: Point, slope: Point][] = [];
  private arrowsFor = "";
  private travelled = 0;

  /** `pick` is called with the state at a click. */
  constructor(
    private readonly host: Host,
    private readonly overlay: (plane: Plane) => void,
    private readonly pick: (state: Point) => void,
  ) {
    this.engine = host.newEngine();
    const label =
      "Vector field. Arrow keys pan, plus and minus zoom, and Enter starts a trajectory in the middle.";
    this.canvas = new Canvas(host.signal, label, (sheet) => this.paint(sheet));
    Object.assign(this.canvas.node, { tabIndex: 0, role: "application", className: "steerable" });
    this.listen(this.canvas.node);
  }

  /** From a state to its point in the picture, and back. */
  place = ([a, b]: ArrayLike<number> & Iterable<number>): Point =>
    this.system?.isSwapped ? [b, a] : [a, b];

  show(system: PlaneSystem): void {
    this.system = system;
  }

  /** Takes the picture's bounds out of the user's hands. */
  release(): void {
    this.isSteered = false;
  }

  /** Sets the bounds, unless the user has panned, zoomed or picked since `release`. */
  frame(bounds: Bounds): void {
    if (!this.isSteered) this.wanted = bounds;
    this.canvas.refresh();
  }

  /** About a pixel, or the middle. */
  zoom(factor: number, pixel?: Point): void {
    const { left, right, bottom, top } = this.wanted;
    const [x, y] = (pixel && this.plane?.point(pixel)) ?? [(left + right) / 2, (bottom + top) / 2];
    const width = (right - left) / factor;
    if ((factor > 1 && width < 1e-6) || (factor < 1 && width > 1e9)) return;
    this.look({
      left: x + (left - x) / factor,
      right: x + (right - x) / factor,
      bottom: y + (bottom - y) / factor,
      top: y + (top - y) / factor,
    });
  }

  private pan(across: number, down: number): void {
    if (!this.plane) return;
    const [x, y] = [-across / this.plane.scale[0], down / this.plane.scale[1]];
    const { left, right, bottom, top } = this.wanted;
    this.look({ left: left + x, right: right + x, bottom: bottom + y, top: top + y });
  }

  private look(bounds: Bounds): void {
    this.wanted = bounds;
    this.isSteered = true;
    if (this.plane) this.plane = this.planeOn(this.plane.sheet);
    this.canvas.refresh();
  }

  private planeOn(sheet: Sheet): Plane {
    return new Plane(sheet, this.wanted, this.system?.isStretched);
  }

  private paint(sheet: Sheet): void {
    if (!this.system) return;
    const { scenario, names } = this.system;
    const plane = (this.plane = this.planeOn(sheet));
    const key = JSON.stringify([plane.bounds, sheet.width, this.system]);
    if (key !== this.arrowsFor) this.fetchArrows([plane, scenario, this.system.t]);
    this.arrowsFor = key;

    const arrows = this.arrows.flatMap(([at, slope]): Point[][] => {
      const [x, y] = plane.pixel(at);
      const angle = Math.atan2(-slope[1] * plane.scale[1], slope[0] * plane.scale[0]);
      const towards = (reach: number, turn: number) =>
        plane.point([x + reach * Math.cos(angle + turn), y + reach * Math.sin(angle + turn)]);
      if (!slope[0] && !slope[1]) return [];
      return [
        [towards(-9, 0), towards(9, 0)],
        [towards(5, 0.6), towards(9, 0), towards(5, -0.6)],
      ];
    });
    plane.lines(arrows, { colour: "faint", width: 1, opacity: 0.5 });
    plane.grid(names[0], names[1]);
    this.overlay(plane);
    plane.caption(sheet.width < 300 ? "Tap to start" : "Click to start a trajectory; drag to pan");
  }

  private readonly fetchArrows = latestOnly(
    async ([plane, scenario, t]: [Plane, Scenario, number]) => {
      const places: Point[] = [];
      for (let x = spacing; x < plane.sheet.width; x += spacing) {
        for (let y = spacing; y < plane.sheet.height - 20; y += spacing)
          places.push(plane.point([x, y]));
      }
      // A start near the largest number leaves the picture without finite bounds.
      if (!places.flat().every(Number.isFinite)) return;
      const request = { scenario: JSON.stringify(scenario), t, states: places.flatMap(this.place) };
      const work = this.engine.ask("field", request).then(({ slopes }) => {
        this.arrows = pointsOf(slopes).map((slope, i) => [places[i], this.place(slope)]);
        this.canvas.refresh();
      });
      this.host.background("The field cannot be drawn", work);
      await Promise.allSettled([work]);
    },
  );

  private pickAt(pixel: Point): void {
    this.isSteered = true;
    if (this.plane) this.pick(this.place(this.plane.point(pixel)));
  }

  private listen(node: HTMLCanvasElement): void {
    node.onpointerdown = ({ pointerId, offsetX, offsetY, button }) => {
      if (button !== 0) return;
      node.setPointerCapture(pointerId);
      this.travelled = this.fingers.size > 0 ? Infinity : 0;
      this.fingers.set(pointerId, [offsetX, offsetY]);
    };
    node.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
      const from = this.fingers.get(pointerId);
      if (!from) return;
      const other = [...this.fingers.values()].find((finger) => finger !== from);
      this.fingers.set(pointerId, [x, y]);
      this.travelled += Math.hypot(x - from[0], y - from[1]);
      if (other) {
        const gap = ([a, b]: Point) => Math.hypot(a - other[0], b - other[1]) || 1;
        this.zoom(gap([x, y]) / gap(from), other);
      } else {
        this.pan(x - from[0], y - from[1]);
      }
    };
    node.onpointerup = ({ pointerId, offsetX, offsetY }) => {
      if (this.fingers.has(pointerId) && this.travelled < 5) this.pickAt([offsetX, offsetY]);
    };
    node.onlostpointercapture = ({ pointerId }) => this.fingers.delete(pointerId);
    node.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), [event.offsetX, event.offsetY]);
    };
    node.onkeydown = (event) => {
      const actions: Record<string, (() => void) | undefined> = {
        ArrowLeft: () => this.pan(spacing, 0),
        ArrowRight: () => this.pan(-spacing, 0),
        ArrowUp: () => this.pan(0, spacing),
        ArrowDown: () => this.pan(0, -spacing),
        "+": () => this.zoom(1.25),
        "-": () => this.zoom(0.8),
        Enter: () => this.pickAt([node.clientWidth / 2, node.clientHeight / 2]),
      };
      const action = event.ctrlKey || event.metaKey ? undefined : actions[event.key];
      if (action) event.preventDefault();
      action?.();
    };
  }
}
