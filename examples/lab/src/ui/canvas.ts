// A canvas that keeps up with its size and the theme, and paints at most once a frame.
import { element } from "./dom";
import { onThemeChange } from "./theme";

export interface Sheet {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
}

export class Canvas {
  readonly node: HTMLCanvasElement;
  private isDue = false;

  constructor(
    private readonly signal: AbortSignal,
    label: string,
    private readonly paint: (sheet: Sheet) => void,
  ) {
    this.node = element("canvas", { role: "img", ariaLabel: label });
    const observer = new ResizeObserver(() => this.refresh());
    observer.observe(this.node);
    signal.addEventListener("abort", () => observer.disconnect());
    onThemeChange(signal, () => this.refresh());
  }

  refresh(): void {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      const { clientWidth: width, clientHeight: height } = this.node;
      if (width > 0 && height > 0 && !this.signal.aborted) {
        this.paint(blankSheet(this.node, width, height));
      }
    });
  }
}

/** Its unit is the CSS pixel. */
export function blankSheet(canvas: HTMLCanvasElement, width: number, height: number): Sheet {
  const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== columns) canvas.width = columns;
  if (canvas.height !== rows) canvas.height = rows;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.setTransform(columns / width, 0, 0, rows / height, 0, 0);
  context.clearRect(0, 0, width, height);
  context.lineJoin = context.lineCap = "round";
  context.font = "12px system-ui, sans-serif";
  return { context, width, height };
}
