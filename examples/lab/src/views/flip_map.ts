// The flip times of a square of starts. Several workers fill it in, coarsely at first.
import type { Engine } from "../engine/engine";
import type { Setup } from "../setup/setup";
import { clamp } from "../ui/numbers";
import { around, type Bounds, type Point } from "../ui/plane";
import type { Host } from "./view";

/** From a flip at once to one at the end time. */
export const ramp = ["#fcf4a3", "#fbae3c", "#e8603c", "#b0307a", "#66209a", "#2b1a70"];
export const never = "#0d0f21";
const failed = "#8a8f98";
/** The ramp spans this factor in time. */
export const rampSpan = 30;

const batch = 32;

const channels = (hex: string) => [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));

function shadeOf(time: number, end: number): string {
  if (!Number.isFinite(time)) return Number.isNaN(time) ? failed : never;
  const place = clamp(1 + Math.log(time / end) / Math.log(rampSpan), 0, 1) * (ramp.length - 1);
  const [low, high] = [Math.floor(place), Math.ceil(place)].map((i) => channels(ramp[i]));
  return `rgb(${low.map((value, i) => Math.round(value + (place % 1) * (high[i] - value))).join(" ")})`;
}

type Cell = [column: number, row: number, size: number];

/** Each pixel once, with the size of the block that it stands for until finer ones come. */
function* coarseToFine(pixels: number): Generator<Cell> {
  const coarsest = pixels / 8;
  for (let size = coarsest; size >= 1; size /= 2) {
    for (let row = 0; row < pixels; row += size) {
      for (let column = 0; column < pixels; column += size) {
        if (size === coarsest || row % (2 * size) || column % (2 * size)) yield [column, row, size];
      }
    }
  }
}

export class FlipMap {
  readonly image = document.createElement("canvas");
  bounds: Bounds = around([0, 0], Math.PI);
  pixels = 0;
  /** Row by row from the top; negative where there is no result yet. */
  times = new Float64Array();
  done = 0;
  failures = 0;
  private readonly engines: Engine[];

  constructor(
    host: Host,
    private readonly changed: () => void,
  ) {
    const workers = clamp(navigator.hardwareConcurrency - 1, 1, 6);
    this.engines = Array.from({ length: workers }, () => host.newEngine());
  }

  /** The angles in the middle of a pixel. */
  anglesOf(column: number, row: number): Point {
    const side = (this.bounds.right - this.bounds.left) / this.pixels;
    return [this.bounds.left + (column + 0.5) * side, this.bounds.top - (row + 0.5) * side];
  }

  /** The pixel that holds these angles, or the nearest. */
  pixelOf([first, second]: Point): Point {
    const side = (this.bounds.right - this.bounds.left) / this.pixels;
    const index = (distance: number) => clamp(Math.floor(distance / side), 0, this.pixels - 1);
    return [index(first - this.bounds.left), index(this.bounds.top - second)];
  }

  async fill(setup: Setup): Promise<void> {
    const [x, y, halfWidth] = setup.lab.window as number[];
    const pixels = setup.lab.pixels as number;
    this.bounds = around([x, y], halfWidth);
    this.pixels = this.image.width = this.image.height = pixels;
    this.times = new Float64Array(pixels * pixels).fill(-1);
    this.done = this.failures = 0;
    this.changed();

    const context = this.image.getContext("2d") as CanvasRenderingContext2D;
    const scenario = JSON.stringify(setup);
    const cells = coarseToFine(pixels);
    const nextBatch = () => Array.from({ length: batch }, () => cells.next().value).filter(Boolean);
    const work = async (engine: Engine) => {
      engine.interrupt();
      for (let some: Cell[] = nextBatch(); some.length > 0; some = nextBatch()) {
        const angles = some.flatMap(([column, row]) => this.anglesOf(column, row));
        const { times } = await engine.ask("flips", { scenario, angles });
        some.forEach(([column, row, size], i) => {
          this.times[row * pixels + column] = times[i];
          // A block that comes late must not cover the finer pixels of another worker.
          const side = size > 1 && this.hasFinerThan(column, row, size) ? 1 : size;
          context.fillStyle = shadeOf(times[i], setup.t as number);
          context.fillRect(column, row, side, side);
        });
        this.done += some.length;
        this.failures += times.filter(Number.isNaN).length;
        this.changed();
      }
    };
    await Promise.all(this.engines.map(work));
  }

  private hasFinerThan(column: number, row: number, size: number): boolean {
    for (let i = 1; i < size * size; ++i) {
      const time = this.times[(row + Math.floor(i / size)) * this.pixels + column + (i % size)];
      if (time !== -1) return true;
    }
    return false;
  }
}
