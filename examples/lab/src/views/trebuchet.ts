// The trebuchet. The engine computes a whole shot at once, and this plays it back.
import type { Engine } from "../engine/engine";
import type { FrameColumn, Shot } from "../engine/protocol";
import type { Ready } from "../setup/setup";
import { Canvas } from "../ui/canvas";
import { Charts, type ChartSpec } from "../ui/chart";
import { box, button } from "../ui/dom";
import { csvText, radiansPerDegree, reading, rounded } from "../ui/numbers";
import { series } from "../ui/theme";
import { trebuchetPresets } from "./presets";
import { drawCloseUp, drawField, type Scene } from "./trebuchet_picture";
import type { Host, Progress, View, ViewSpec } from "./view";

const mostEarlier = 8;

interface Source {
  column: FrameColumn;
  /** The curve is the column over this, or with 0 its reciprocal. */
  unit?: number;
}

function chart(title: string, unit: number, columns: [FrameColumn, string?][]): ChartSpec<Source> {
  const curves = columns.map(([column, label], i) => ({ column, label, unit, colour: series(i) }));
  return { title, curves };
}

const shotCharts: ChartSpec<Source>[] = [
  chart("Angles (°)", radiansPerDegree, [
    ["alpha", "beam α"],
    ["beta", "sling β"],
    ["gamma", "link γ"],
  ]),
  chart("Projectile's position (m)", 1, [
    ["x", "x"],
    ["y", "y"],
  ]),
  chart("Projectile's speed (m/s)", 1, [["speed"]]),
  chart("Energy (J)", 1, [
    ["machine_energy", "machine"],
    ["flight_energy", "in flight"],
  ]),
  chart("Energy error until release", 1, [["energy_error"]]),
  { ...chart("Steps per simulated second", 0, [["step"]]), logarithmic: true },
];

const tableColumns: FrameColumn[] = [
  ...(["t", "alpha", "beta", "gamma", "x", "y", "vx", "vy", "speed"] as const),
  ...(["machine_energy", "flight_energy", "sling_tension", "axle_load"] as const),
];

class TrebuchetView implements View {
  readonly stage: HTMLElement;
  readonly tools: HTMLElement[];
  readonly panels: HTMLElement[];
  private readonly canvases: Canvas[];
  private readonly charts: Charts<Source>;
  private readonly engine: Engine;
  private readonly searcher: Engine;
  private readonly search = button("Find the best release angle", () =>
    this.host.background("No best angle was found", this.findBestAngle()),
  );
  private readonly forget = button("Clear earlier shots", () => {
    this.landed.clear();
    this.showEarlier();
  });
  /** The shots that have been watched to their landing, by their scenario. */
  private readonly landed = new Map<string, Shot>();
  private scenario = "";
  private warnings: string[] = [];
  private scene?: Scene;
  private t = 0;

  constructor(private readonly host: Host) {
    this.engine = host.newEngine();
    this.searcher = host.newEngine();
    this.canvases = [
      new Canvas(host.signal, "The machine", (s) => this.scene && drawCloseUp(s, this.scene)),
      new Canvas(host.signal, "The whole flight", (s) => this.scene && drawField(s, this.scene)),
    ];
    this.stage = box("stage trebuchet", ...this.canvases.map((canvas) => canvas.node));
    this.tools = [this.search, this.forget];
    this.charts = new Charts(host.signal);
    this.charts.arrange(shotCharts);
    this.panels = [this.charts.node];
  }

  async load({ setup, warnings }: Ready, isEdit: boolean): Promise<Progress> {
    this.engine.interrupt();
    this.searcher.interrupt();
    const scenario = (this.scenario = JSON.stringify({ ...setup, lab: undefined }));
    const shot = await this.engine.ask("shot", { scenario });
    // A machine of another size would dwarf the old shots, or vanish beside them.
    if (!isEdit && setup.parameters.l2 !== this.scene?.machine.l2) this.landed.clear();
    this.warnings = warnings;
    this.scene = { machine: setup.parameters, shot, frame: 0, earlier: [] };
    this.showEarlier();
    return this.advance(0);
  }

  restyle(): void {
    for (const canvas of this.canvases) canvas.refresh();
  }

  async advance(to: number | "step"): Promise<Progress> {
    const scene = this.scene as Scene;
    const { frames, release, landing, failure, steps, seconds } = scene.shot;
    const last = frames.t.length - 1;
    const next = Math.min(scene.frame + 1, last);
    const afterStep = Math.max(frames.t[next], this.t + (frames.step[next] || 0));
    const t = (this.t = Math.min(to === "step" ? afterStep : to, frames.t[last]));
    while (scene.frame < last && frames.t[scene.frame + 1] <= t) ++scene.frame;
    const over = scene.frame === last;
    if (over && landing) this.remember(scene.shot);

    const values = ({ column, unit }: Source) =>
      frames[column].map((x) => (unit ? x / unit : 1 / x));
    this.charts.show([...frames.t.subarray(0, scene.frame + 1)], values, [0, frames.t[last] || 1]);
    this.restyle();
    const percent = (share?: number) => reading(share && 100 * share, "%", 3);
    return {
      t,
      over,
      steps,
      seconds,
      readings: {
        Range: reading(landing?.range, "m", 5),
        "Release speed": reading(release?.speed, "m/s"),
        "Launch angle": reading(release && release.angle / radiansPerDegree, "°", 3),
        "Energy efficiency": percent(release?.efficiency),
        "Range efficiency": percent(landing?.efficiency),
        "Energy error": reading(scene.shot.energyError, "", 2),
      },
      failures: failure ? [`No shot: ${failure} (at t = ${rounded(frames.t[last])} s).`] : [],
      notes: [...this.warnings, ...scene.shot.warnings].map((warning) => `Note: ${warning}.`),
    };
  }

  async csv(): Promise<string> {
    const { shot, frame } = this.scene as Scene;
    const row = (_: unknown, i: number) => tableColumns.map((name) => shot.frames[name][i]);
    return csvText(tableColumns, Array.from({ length: frame + 1 }, row));
  }

  private remember(shot: Shot): void {
    this.landed.set(this.scenario, shot);
    if (this.landed.size > mostEarlier) this.landed.delete([...this.landed.keys()][0]);
  }

  private showEarlier(): void {
    if (!this.scene) return;
    const others = [...this.landed].filter(([scenario]) => scenario !== this.scenario);
    this.scene.earlier = others.map(([, shot]) => shot);
    this.forget.disabled = others.length === 0;
    this.canvases[1].node.ariaLabel = `The whole flight; earlier shots: ${others.length}`;
    this.restyle();
  }

  private async findBestAngle(): Promise<void> {
    if (this.search.ariaBusy === "true") return;
    this.search.ariaBusy = "true";
    try {
      const { angle } = await this.searcher.ask("bestAngle", { scenario: this.scenario });
      await this.host.change((draft) => (draft.parameters.release_angle = angle));
    } finally {
      this.search.ariaBusy = "false";
    }
  }
}

export const trebuchet: ViewSpec = {
  name: "trebuchet",
  tab: "Trebuchet",
  title: "The trebuchet",
  hint: "Earlier shots stay in view.",
  models: { trebuchet: [3, 3] },
  options: {},
  presets: trebuchetPresets,
  sliders: {
    release_angle: { min: 0, max: 90 },
    m1: { min: 5, max: 20_000, logarithmic: true },
    l5: { min: 0.3, max: 8, logarithmic: true },
    wind_speed: { min: -20, max: 20 },
    spin: { min: -50, max: 50 },
  },
  groups: {
    Release: ["release_angle", "release_rule"],
    Masses: ["m1", "m2", "mb", "ms"],
    Lengths: ["l5", "l1", "l2", "l3", "l4"],
    Flight: ["wind_speed", "wind_angle", "spin", "rho", "Cd", "r", "g"],
  },
  create: (host) => new TrebuchetView(host),
};
