// A plot against time, by uPlot.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { box, element } from "./dom";
import { rounded } from "./numbers";
import { largest } from "./plane";
import { colour, onThemeChange, type Colour } from "./theme";

export interface Curve {
  label?: string;
  colour: Colour;
  dashed?: boolean;
}

export interface ChartSpec<Source = unknown> {
  title: string;
  logarithmic?: boolean;
  curves: (Curve & Source)[];
}

export function legend(curves: Curve[]): HTMLElement {
  const entries = curves.map(({ label, colour, dashed }) => {
    const entry = element("span", { className: dashed ? "dashed" : "" }, label ?? "");
    entry.style.setProperty("--swatch", `var(--${colour})`);
    return entry;
  });
  return box("legend", ...entries.filter((entry) => entry.textContent));
}

class Chart {
  readonly node: HTMLElement;
  private readonly plot: uPlot;
  private span: [number, number] = [0, 1];
  /** uPlot finds no ticks for extreme numbers, so it is given them in this unit. */
  private unit = 1;

  constructor(
    signal: AbortSignal,
    private readonly spec: ChartSpec,
    timeText: (t: number) => string,
  ) {
    const area = box("plot");
    const caption = element("figcaption", {}, element("b", {}, spec.title), legend(spec.curves));
    this.node = element("figure", { className: "card" }, caption, area);
    const axis: uPlot.Axis = {
      stroke: () => colour("faint"),
      font: "11px system-ui, sans-serif",
      grid: { stroke: () => colour("line"), width: 1 },
      ticks: { show: false },
    };
    const yLabel = (y: number) => (spec.logarithmic ? rounded(10 ** y) : rounded(y * this.unit, 5));
    this.plot = new uPlot(
      {
        width: 200,
        height: 150,
        padding: [8, 18, 0, 0],
        legend: { show: false },
        cursor: { show: false },
        scales: {
          x: { time: false, range: () => this.span },
          y: { range: (_, low, high) => this.range(low ?? 0, high ?? 0) },
        },
        axes: [
          { ...axis, size: 24, values: (_, times) => times.map(timeText) },
          {
            ...axis,
            size: 54,
            space: 26,
            ...(spec.logarithmic && { incrs: [1, 2, 3, 5, 10, 20, 50, 100] }),
            values: (_, ys) => ys.map(yLabel),
          },
        ],
        series: [
          {},
          ...spec.curves.map((curve) => ({
            stroke: () => colour(curve.colour),
            width: 1.5,
            dash: curve.dashed ? [5, 5] : undefined,
            points: { show: false },
            pxAlign: false,
          })),
        ],
      },
      [[], ...spec.curves.map(() => [])],
      area,
    );
    const observer = new ResizeObserver(() =>
      this.plot.setSize({ width: area.clientWidth, height: area.clientHeight }),
    );
    observer.observe(area);
    onThemeChange(signal, () => this.plot.redraw(false, true));
    signal.addEventListener("abort", () => {
      observer.disconnect();
      this.plot.destroy();
    });
  }

  show(times: number[], curves: ArrayLike<number>[], span: [number, number]): void {
    const size = Math.max(...curves.map((curve) => largest(curve as number[])));
    this.unit = size > 1e-300 ? 10 ** Math.floor(Math.log10(size)) : 1;
    this.span = span;
    const heights = curves.map((curve) =>
      times.map((_, i) => {
        const y = this.spec.logarithmic ? Math.log10(Math.abs(curve[i])) : curve[i] / this.unit;
        return Number.isFinite(y) ? y : null;
      }),
    );
    this.plot.setData([times, ...heights]);
  }

  private range(low: number, high: number): [number, number] {
    if (this.spec.logarithmic) return [Math.ceil(low) - 1, Math.floor(high) + 1];
    const margin = high - low > 1e-3 ? 0.08 * (high - low) : 0.5;
    return [low - margin, high + margin];
  }
}

/** A view's charts. `Source` says where a curve's values come from. */
export class Charts<Source> {
  readonly node = box("charts");
  /** Where the first chart stands, if apart from the others. */
  firstSlot?: HTMLElement;
  private specs: ChartSpec<Source>[] = [];
  private charts: Chart[] = [];
  private life = new AbortController();
  private shownAt = 0;
  private timer?: number;

  constructor(
    signal: AbortSignal,
    private readonly timeText = (t: number) => `${rounded(t, 6)} s`,
  ) {
    signal.addEventListener("abort", () => {
      clearTimeout(this.timer);
      this.life.abort();
    });
  }

  arrange(specs: ChartSpec<Source>[]): void {
    clearTimeout(this.timer);
    if (JSON.stringify(specs) === JSON.stringify(this.specs)) return;
    this.life.abort();
    this.life = new AbortController();
    this.specs = specs;
    this.charts = specs.map((spec) => new Chart(this.life.signal, spec, this.timeText));
    this.node.replaceChildren(...this.charts.map((chart) => chart.node));
    this.firstSlot?.replaceChildren(this.charts[0].node);
  }

  /** At most twenty times a second, which leaves the other frames to the picture. */
  show(
    times: number[],
    values: (curve: Source) => ArrayLike<number>,
    span: [number, number],
  ): void {
    clearTimeout(this.timer);
    const draw = () => {
      this.shownAt = performance.now();
      this.charts.forEach((chart, i) => chart.show(times, this.specs[i].curves.map(values), span));
    };
    const wait = this.shownAt + 50 - performance.now();
    if (wait > 0) this.timer = window.setTimeout(draw, wait);
    else draw();
  }
}
