// Draws a pendulum, the fading trail of its last bob, and that bob's whole trace.
import { column } from "../engine/protocol";
import { listOf, type Ready } from "../setup/setup";
import { blankSheet } from "../ui/canvas";
import { clamp } from "../ui/numbers";
import { Plane, largest, pointsOf, type Bounds, type Point } from "../ui/plane";
import { colour, type Colour } from "../ui/theme";

const origin: Point = [0, 0];

export function reachOf({ setup, coordinates }: Ready): Bounds {
  const length = 1.08 * listOf(setup.parameters.l, coordinates).reduce((a, b) => a + b);
  const { q, v } = setup.initial;
  // A long chain that starts low and at rest stays low, and can be shown larger.
  const staysLow = coordinates > 10 && v === 0 && largest(listOf(q, 1)) <= 1.3;
  return { left: -length, right: length, bottom: -length, top: staysLow ? 0.1 * length : length };
}

export function drawPendulum(plane: Plane, ready: Ready, bodies: Float64Array, ink: Colour): void {
  const bobs = pointsOf(bodies);
  const masses = listOf(ready.setup.parameters.m, bobs.length);
  const heaviest = largest(masses);
  const room = Math.min(plane.sheet.width, plane.sheet.height) / bobs.length;
  const radius = clamp(room / 7, 0, 11);
  plane.line([origin, ...bobs], { colour: radius < 2 ? ink : "ink", width: radius < 4 ? 2 : 2.5 });
  plane.dots([origin], 4, { colour: "ink" });
  bobs.forEach((bob, i) => {
    const size = radius * Math.max(Math.cbrt(masses[i] / heaviest), 0.35);
    if (radius >= 2) plane.dots([bob], size, { colour: ink });
    else if (i === bobs.length - 1) plane.dots([bob], 4, { colour: ink });
  });
}

/** The last one and a half seconds or so, up to where the bob is now. */
export function drawTrail(plane: Plane, history: number[][], bodies: Float64Array, ink: Colour) {
  const length = 150;
  const ys = history[column.y].slice(-length);
  const points = history[column.x].slice(-length).map((x, i): Point => [x, ys[i]]);
  plane.trail([...points, ...pointsOf(bodies.slice(-2))], length, ink);
}

/** Grows on a canvas of its own, so that a long trace costs no more to show than a short one. */
export class Trace {
  private static readonly mostPoints = 200_000;
  private points: Point[] = [];
  private readonly canvas = document.createElement("canvas");
  private layer?: Plane;
  private look = "";
  private drawn = 0;

  clear(): void {
    this.points = [];
    this.look = "";
  }

  add(point: Point): void {
    this.points.push(point);
    if (this.points.length <= Trace.mostPoints) return;
    // What has been drawn stays until the picture changes size.
    const dropped = this.points.splice(0, Trace.mostPoints / 2).length;
    this.drawn = Math.max(this.drawn - dropped, 0);
  }

  draw(plane: Plane, ink: Colour): void {
    const { context, width, height } = plane.sheet;
    const look = JSON.stringify([plane.bounds, width, devicePixelRatio, colour(ink)]);
    if (look !== this.look || !this.layer) {
      this.layer = new Plane(blankSheet(this.canvas, width, height), plane.bounds);
      [this.look, this.drawn] = [look, 0];
    }
    while (this.drawn + 1 < this.points.length) {
      const part = this.points.slice(this.drawn, this.drawn + 200);
      this.layer.line(part, { colour: ink, width: 1 });
      this.drawn += part.length - 1;
    }
    context.globalAlpha = 0.3;
    context.drawImage(this.canvas, 0, 0, width, height);
  }
}
