// The bounds that hold a picture whose points keep coming.
import { roundUp } from "../ui/numbers";
import type { Bounds, Point } from "../ui/plane";

/** Round values with a margin, so that they seldom change as the points spread. */
function widened(low: number, high: number, span: number): [number, number] {
  const step = roundUp(span / 14);
  const margin = Math.max((span - (high - low)) / 2, 0) + step;
  return [Math.floor((low - margin) / step) * step, Math.ceil((high + margin) / step) * step];
}

/** Not so narrow that rounding errors would fill it. */
function spanOf(low: number, high: number): number {
  const size = Math.max(Math.abs(low), Math.abs(high));
  return high - low > 1e-9 * size ? high - low : size || 1;
}

export class Extent {
  private held?: Bounds;

  add([x, y]: Point): void {
    if (!Number.isFinite(x) || !Number.isFinite(y)) return;
    const { left = x, right = x, bottom = y, top = y } = this.held ?? {};
    this.held = {
      left: Math.min(left, x),
      right: Math.max(right, x),
      bottom: Math.min(bottom, y),
      top: Math.max(top, y),
    };
  }

  /** For a picture whose axes have scales of their own, or else one scale. */
  bounds(isStretched: boolean): Bounds {
    const { left: x0 = 0, right: x1 = 0, bottom: y0 = 0, top: y1 = 0 } = this.held ?? {};
    let [across, up] = [spanOf(x0, x1), spanOf(y0, y1)];
    if (!isStretched) {
      const longer = Math.max(x1 - x0, y1 - y0) || Math.max(across, up);
      [across, up] = [Math.max(x1 - x0, longer / 2), Math.max(y1 - y0, longer / 2)];
    }
    const [left, right] = widened(x0, x1, across);
    const [bottom, top] = widened(y0, y1, up);
    return { left, right, bottom, top };
  }
}
