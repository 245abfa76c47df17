// Draws on a sheet in a model's own coordinates, with y up.
import type { Sheet } from "./canvas";
import { clamp, rounded, ticks } from "./numbers";
import { colour, type Colour } from "./theme";

export type Point = [x: number, y: number];

export interface Bounds {
  left: number;
  right: number;
  bottom: number;
  top: number;
}

export interface Pen {
  colour: Colour;
  width?: number;
  opacity?: number;
  dashed?: boolean;
}

/** Browsers drop a path that strays much farther, in pixels. */
const farthest = 1e5;

export function around([x, y]: Point, halfWidth: number, halfHeight = halfWidth): Bounds {
  return { left: x - halfWidth, right: x + halfWidth, bottom: y - halfHeight, top: y + halfHeight };
}

export function pointsOf(flat: ArrayLike<number>): Point[] {
  return Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
}

export function largest(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) if (Number.isFinite(value)) most = Math.max(most, Math.abs(value));
  return most;
}

export class Plane {
  readonly bounds: Bounds;
  /** Pixels per unit. */
  readonly scale: Point;

  /** Shows at least `wanted`. Unless it is stretched, a unit is as long in x as in y. */
  constructor(
    readonly sheet: Sheet,
    wanted: Bounds,
    stretched = false,
  ) {
    const across = sheet.width / (wanted.right - wanted.left);
    const up = sheet.height / (wanted.top - wanted.bottom);
    this.scale = stretched ? [across, up] : [Math.min(across, up), Math.min(across, up)];
    this.bounds = around(
      [(wanted.left + wanted.right) / 2, (wanted.bottom + wanted.top) / 2],
      sheet.width / this.scale[0] / 2,
      sheet.height / this.scale[1] / 2,
    );
  }

  pixel([x, y]: Point): Point {
    return [
      clamp((x - this.bounds.left) * this.scale[0], -farthest, farthest),
      clamp((this.bounds.top - y) * this.scale[1], -farthest, farthest),
    ];
  }

  point([across, down]: Point): Point {
    return [this.bounds.left + across / this.scale[0], this.bounds.top - down / this.scale[1]];
  }

  line(points: Point[], pen: Pen): void {
    this.lines([points], pen);
  }

  lines(all: Point[][], pen: Pen): void {
    this.trace(all, pen).stroke();
  }

  fill(polygons: Point[][], pen: Pen): void {
    this.trace(polygons, pen).fill();
  }

  /** The radius is in pixels. With a pen's width, the dots are rings. */
  dots(points: Point[], radius: number, pen: Pen): void {
    const context = this.begin(pen);
    for (const point of points) {
      const [x, y] = this.pixel(point);
      if (radius < 1.5) {
        context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      } else {
        context.moveTo(x + radius, y);
        context.arc(x, y, radius, 0, 2 * Math.PI);
      }
    }
    context[pen.width ? "stroke" : "fill"]();
  }

  /** A line that fades towards its first point, and is gone after `length` segments. */
  trail(points: Point[], length: number, ink: Colour): void {
    const pieces = 15;
    const perPiece = Math.ceil(length / pieces);
    const newestFirst = [...points].reverse();
    this.sheet.context.lineCap = "butt";
    for (let piece = 0; piece < pieces; ++piece) {
      const part = newestFirst.slice(piece * perPiece, (piece + 1) * perPiece + 1);
      this.line(part, { colour: ink, width: 2.5, opacity: 0.8 * (1 - piece / pieces) });
    }
    this.sheet.context.lineCap = "round";
  }

  /** A zigzag whose half width is in pixels. */
  spring(from: Point, to: Point, halfWidth: number, pen: Pen, turns = 6): void {
    const [[x0, y0], [x1, y1]] = [this.pixel(from), this.pixel(to)];
    const length = Math.hypot(x1 - x0, y1 - y0) || 1;
    const context = this.begin(pen);
    const lineTo = (along: number, aside: number) =>
      context.lineTo(
        x0 + along * (x1 - x0) - (aside * (y1 - y0)) / length,
        y0 + along * (y1 - y0) + (aside * (x1 - x0)) / length,
      );
    lineTo(0, 0);
    lineTo(0.2, 0);
    for (let i = 0; i < 2 * turns; ++i) {
      lineTo(0.2 + (0.3 * (i + 0.5)) / turns, i % 2 ? halfWidth : -halfWidth);
    }
    lineTo(0.8, 0);
    lineTo(1, 0);
    context.stroke();
  }

  /** At a pixel. */
  label(text: string, [x, y]: Point, align: CanvasTextAlign = "left", ink: Colour = "faint"): void {
    const context = this.begin({ colour: "paper", width: 3 });
    context.textAlign = align;
    const room = this.sheet.width - 16;
    context.strokeText(text, x, y, room);
    context.fillStyle = colour(ink);
    context.fillText(text, x, y, room);
  }

  /** Lines at round values, with their numbers along the left and the lower edge. */
  grid(xName: string, yName: string, { hasLines = true, wholeX = false } = {}): void {
    const { left, right, bottom, top } = this.bounds;
    const { width, height } = this.sheet;
    const pen = (value: number): Pen =>
      value === 0 ? { colour: "faint", width: 1, opacity: 0.5 } : { colour: "line", width: 1 };
    const xs = ticks(left, right, Math.max(width / 70, 4)).filter(
      (x) => !wholeX || Number.isInteger(x),
    );
    const ys = ticks(bottom, top, Math.max(height / 55, 5));
    if (hasLines) {
      for (const x of xs)
        this.line(
          [
            [x, bottom],
            [x, top],
          ],
          pen(x),
        );
      for (const y of ys)
        this.line(
          [
            [left, y],
            [right, y],
          ],
          pen(y),
        );
    }
    const nameWidth = this.sheet.context.measureText(xName).width;
    for (const x of xs) {
      const [across] = this.pixel([x, 0]);
      if (across < 24 || across > width - nameWidth - 24) continue;
      this.label(rounded(x, 12), [across, height - 6], "center");
    }
    for (const y of ys) {
      const [, down] = this.pixel([0, y]);
      if (down > 25 && down < height - 22) this.label(rounded(y, 12), [6, down + 4]);
    }
    this.label(xName, [width - 6, height - 6], "right", "ink");
    this.label(yName, [6, 16], "left", "ink");
  }

  caption(text: string): void {
    this.label(text, [this.sheet.width - 8, 16], "right");
  }

  private trace(all: Point[][], pen: Pen): CanvasRenderingContext2D {
    const context = this.begin(pen);
    for (const points of all) {
      points.forEach((point, i) => context[i === 0 ? "moveTo" : "lineTo"](...this.pixel(point)));
    }
    return context;
  }

  private begin(pen: Pen): CanvasRenderingContext2D {
    const { context } = this.sheet;
    context.strokeStyle = context.fillStyle = colour(pen.colour);
    context.lineWidth = pen.width ?? 1.5;
    context.globalAlpha = pen.opacity ?? 1;
    context.setLineDash(pen.dashed ? [5, 5] : []);
    context.beginPath();
    return context;
  }
}
