// For each method, its stability region and where hλ lies in it.
import type { Engine } from "../engine/engine";
import type { MethodInfo, Stability } from "../engine/protocol";
import { Refusal, methodOf, type Scenario } from "../setup/setup";
import { Canvas, type Sheet } from "../ui/canvas";
import { box, element } from "../ui/dom";
import { clamp, rounded } from "../ui/numbers";
import { Plane, pointsOf, type Point } from "../ui/plane";
import { series } from "../ui/theme";
import type { Host } from "./view";

/** Times a method's zoom. */
const unitWindow = { left: -4.5, right: 2.5, bottom: -3.5, top: 3.5 };
/** The engine samples the upper half, which the lower one mirrors. */
const cell = 0.125;
const columns = (unitWindow.right - unitWindow.left) / cell + 1;
const rows = unitWindow.top / cell + 1;
const nodesAt = (zoom: number) =>
  Array.from({ length: columns * rows }, (_, i): Point => [
    zoom * (unitWindow.left + (i % columns) * cell),
    zoom * Math.floor(i / columns) * cell,
  ]);
/** A high order's region would fill the left half, and pass for one without bounds. */
const zoomFor = ({ order, adaptive }: MethodInfo) => (order > 4 || adaptive ? 2.5 : 1);
/** A radius within rounding of 1 is stable. */
const limit = 1 + 1e-12;

/** The stable part of each cell, cut where the radius passes 1 between two corners. */
function stablePatches(nodes: Point[], radii: Float64Array): Point[][] {
  const excess = (node: number) => Math.min(radii[node], 2) - limit;
  return nodes.flatMap((_, first) => {
    if (first % columns === columns - 1 || first + columns >= nodes.length) return [];
    const corners = [first, first + 1, first + 1 + columns, first + columns];
    const patch = corners.flatMap((a, i): Point[] => {
      const b = corners[(i + 1) % 4];
      const share = excess(a) / (excess(a) - excess(b));
      const cut = nodes[a].map((x, axis) => x + share * (nodes[b][axis] - x)) as Point;
      return [...(excess(a) <= 0 ? [nodes[a]] : []), ...(share > 0 && share < 1 ? [cut] : [])];
    });
    return patch.length > 2 ? [patch, patch.map(([x, y]): Point => [x, -y])] : [];
  });
}

function verdictOf({ hLambda, radius, criticalStep, growthRate }: Stability): string {
  const spell = ([real, imaginary]: Point) => {
    const turn = `±${rounded(Math.abs(imaginary), 3)}i`;
    return !imaginary ? rounded(real, 3) : real ? `${rounded(real, 3)} ${turn}` : turn;
  };
  const z = [...new Set(pointsOf(hLambda).map(spell))].join(" and ");
  const factor = radius === null ? "∞" : rounded(radius, Math.abs(radius - 1) < 1e-4 ? 8 : 5);
  const word = radius !== null && radius <= limit ? "stable" : "unstable";
  const bound = criticalStep ? `Limit: h = ${rounded(criticalStep)} s` : "No step is stable";
  return [
    `hλ = ${z}`,
    `Size ×${factor} a step${growthRate > 0 ? "" : `: ${word}`}`,
    growthRate > 0
      ? "The model itself grows here"
      : criticalStep === null
        ? "Stable at every step"
        : bound,
  ].join("\n");
}

class Card {
  readonly node: HTMLElement;
  readonly verdict = element("p", { className: "verdict" });
  readonly canvas: Canvas;
  patches: Point[][] = [];
  hLambda: Point[] = [];

  constructor(
    signal: AbortSignal,
    name: string,
    private readonly index: number,
    readonly zoom: number,
  ) {
    this.canvas = new Canvas(signal, `Stability region of ${name}`, (sheet) => this.paint(sheet));
    const title = element("b", {}, name);
    title.style.color = `var(--${series(index)})`;
    const caption = element("figcaption", {}, title, this.verdict);
    this.node = element("figure", { ariaLabel: name }, this.canvas.node, caption);
  }

  private paint(sheet: Sheet): void {
    const { left, right, bottom, top } = unitWindow;
    const { zoom } = this;
    const shown = {
      left: zoom * left,
      right: zoom * right,
      bottom: zoom * bottom,
      top: zoom * top,
    };
    const plane = new Plane(sheet, shown);
    plane.fill(this.patches, { colour: series(this.index), opacity: 0.28 });
    plane.grid("Re", "Im");
    // A point beyond the picture is shown as a ring on its edge.
    for (const [x, y] of this.hLambda) {
      const at: Point = [clamp(x, shown.left, shown.right), clamp(y, shown.bottom, shown.top)];
      plane.dots([at], 3.5, { colour: "ink", width: at[0] === x && at[1] === y ? undefined : 1.5 });
    }
  }
}

export class StabilityCards {
  private readonly list = box("");
  readonly node = box(
    "stability",
    element("h2", {}, "Stability regions, and hλ at the start"),
    this.list,
  );
  private readonly engine: Engine;
  private readonly regions = new Map<string, Point[][]>();
  private cards: Card[] = [];
  private names = "";
  private life = new AbortController();

  constructor(private readonly host: Host) {
    this.engine = host.newEngine();
    host.signal.addEventListener("abort", () => this.life.abort());
  }

  /** One scenario for each method. */
  async show(scenarios: Scenario[]): Promise<void> {
    this.engine.interrupt();
    const names = scenarios.map(({ method }) => method);
    if (String(names) !== this.names) {
      this.life.abort();
      this.life = new AbortController();
      this.names = String(names);
      this.cards = names.map(
        (name, i) =>
          new Card(this.life.signal, name, i, zoomFor(methodOf(this.host.catalogue, name))),
      );
      this.list.replaceChildren(...this.cards.map((card) => card.node));
    }
    for (const [i, scenario] of scenarios.entries()) await this.judge(this.cards[i], scenario);
    for (const [i, scenario] of scenarios.entries()) await this.shade(this.cards[i], scenario);
  }

  private async judge(card: Card, scenario: Scenario): Promise<void> {
    card.hLambda = [];
    if (methodOf(this.host.catalogue, scenario.method).adaptive) {
      card.verdict.textContent = "Chooses its own steps, so hλ varies";
    } else {
      try {
        const found = await this.engine.ask("stability", { scenario: JSON.stringify(scenario) });
        card.hLambda = pointsOf(found.hLambda);
        card.verdict.textContent = verdictOf(found);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        card.verdict.textContent = error.message;
      }
    }
    card.canvas.refresh();
  }

  private async shade(card: Card, scenario: Scenario): Promise<void> {
    // A region belongs to the method and its parameters, whatever the model.
    const own = this.host.catalogue.settings.filter(({ method }) => method === scenario.method);
    const key = JSON.stringify(scenario, ["method", ...own.map((setting) => setting.key)]);
    if (!this.regions.has(key)) {
      const nodes = nodesAt(card.zoom);
      const request = { scenario: JSON.stringify(scenario), points: nodes.flat() };
      this.regions.set(key, stablePatches(nodes, (await this.engine.ask("region", request)).radii));
    }
    card.patches = this.regions.get(key) ?? [];
    card.canvas.refresh();
  }
}
