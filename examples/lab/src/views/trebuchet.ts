// The trebuchet. The engine computes a whole shot at once, and this plays it back.
import { Interrupted, type Engine } from "../engine/engine";
import type { FrameColumn } from "../engine/protocol";
import { formGroups } from "../setup/fields";
import { Refusal, settingsOf, type Ready, type Setup } from "../setup/setup";
import { Canvas } from "../ui/canvas";
import { Charts, type ChartSpec } from "../ui/chart";
import { box, button } from "../ui/dom";
import { csvText, radiansPerDegree, reading, rounded } from "../ui/numbers";
import { series } from "../ui/theme";
import { trebuchetPresets } from "./presets";
import { ShotLog, differences, type Trial } from "./shot_log";
import { drawCloseUp, drawField, type Scene } from "./trebuchet_picture";
import { NothingRun, type Host, type Progress, type View, type ViewSpec } from "./view";

/** The fields that decide each way of failing. */
const causes: Record<string, string[] | undefined> = {
  too_light: ["m1", "l1", "m2", "mb", "l2"],
  no_release: ["release_angle", "release_rule", "l5", "m1"],
  released_underground: ["release_angle", "release_rule", "l5"],
  no_landing: ["wind_speed", "wind_angle", "spin", "r", "m2"],
  run_failed: ["method", "step", "rtol", "max_steps"],
  invalid_input: ["m1", "m2", "mb", "l1", "l2", "l3", "l4", "l5"],
};

const scenarioOf = (setup: Setup) => JSON.stringify({ ...setup, lab: undefined });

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
  readonly results: HTMLElement;
  readonly panels: HTMLElement[];
  private readonly canvases: Canvas[];
  private readonly charts: Charts<Source>;
  private readonly engine: Engine;
  private readonly searcher: Engine;
  private readonly search = button("Find the best release angle", () =>
    this.host.background("No best angle was found", this.findBestAngle()),
  );
  private readonly forget = button("Clear earlier shots", () => {
    this.log.clearAllBut(this.trial as Trial);
    this.showEarlier();
  });
  private trial?: Trial;
  /** The fields whose edit turned a shot into a failure. */
  private spoilers: string[] = [];
  private warnings: string[] = [];
  private scene?: Scene;
  private t = 0;

  constructor(
    private readonly host: Host,
    private readonly log: ShotLog,
  ) {
    log.restore = (setup) => this.restore(setup);
    this.engine = host.newEngine();
    this.searcher = host.newEngine();
    this.canvases = [
      new Canvas(host.signal, "The machine", (s) => this.scene && drawCloseUp(s, this.scene)),
      new Canvas(host.signal, "The whole flight", (s) => this.scene && drawField(s, this.scene)),
    ];
    this.stage = box("stage trebuchet", ...this.canvases.map((canvas) => canvas.node));
    this.tools = [this.search, this.forget];
    this.forget.disabled = true;
    this.results = this.log.node;
    this.charts = new Charts(host.signal);
    this.charts.arrange(shotCharts);
    this.panels = [this.charts.node];
  }

  async load(ready: Ready, isEdit: boolean): Promise<Progress> {
    this.engine.interrupt();
    const { setup, warnings } = ready;
    const scenario = scenarioOf(setup);
    if (scenario !== this.trial?.scenario) this.searcher.interrupt();
    const shot = await this.engine.ask("shot", { scenario });
    const groups = formGroups(trebuchet, this.host.catalogue, ready);
    const trial = { scenario, setup, shot, fields: groups.flatMap((group) => group.fields) };
    this.pointAtCauses(trial, isEdit ? this.trial : undefined);
    this.trial = trial;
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
    const { frames, release, landing, failure, instability, steps, seconds } = scene.shot;
    const last = frames.t.length - 1;
    const next = Math.min(scene.frame + 1, last);
    const afterStep = Math.max(frames.t[next], this.t + (frames.step[next] || 0));
    const t = (this.t = Math.min(to === "step" ? afterStep : to, frames.t[last]));
    while (scene.frame < last && frames.t[scene.frame + 1] <= t) ++scene.frame;
    const over = scene.frame === last;
    if (over && landing) this.remember(this.trial as Trial);

    const values = ({ column, unit }: Source) =>
      frames[column].map((x) => (unit ? x / unit : 1 / x));
    this.charts.show([...frames.t.subarray(0, scene.frame + 1)], values, [0, frames.t[last] || 1]);
    this.restyle();
    const { method } = (this.trial as Trial).setup;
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
      instabilities: instability ? [`${method} has gone unstable: ${instability}.`] : [],
      notes: [...this.warnings, ...scene.shot.warnings].map((warning) => `Note: ${warning}.`),
    };
  }

  async csv(): Promise<string> {
    const { shot, frame } = this.scene as Scene;
    if (frame === 0) throw new NothingRun();
    const row = (_: unknown, i: number) => tableColumns.map((name) => shot.frames[name][i]);
    return csvText(tableColumns, Array.from({ length: frame + 1 }, row));
  }

  private pointAtCauses(trial: Trial, before?: Trial): void {
    const { landing, status } = trial.shot;
    if (landing || !before) this.spoilers = [];
    else if (before.shot.landing) this.spoilers = differences(trial, before).map(({ key }) => key);
    this.host.suspect([...new Set([...this.spoilers, ...(causes[status] ?? [])])]);
  }

  private remember(trial: Trial): void {
    if (this.log.has(trial)) return;
    this.log.add(trial);
    this.showEarlier();
  }

  private restore(setup: Setup): void {
    void this.host.restore((draft) => {
      draft.parameters = setup.parameters;
      draft.method = setup.method;
      for (const { key } of this.host.catalogue.settings) {
        settingsOf(draft)[key] = settingsOf(setup)[key];
      }
    });
  }

  private showEarlier(): void {
    const [scene, trial] = [this.scene as Scene, this.trial as Trial];
    const earlier = this.log.earlierThan(trial);
    // A machine of quite another size would dwarf this one, or vanish beside it.
    const sizeOf = ({ setup }: Trial) => Math.log2(setup.parameters.l2 as number);
    scene.earlier = earlier.filter((other) => Math.abs(sizeOf(other) - sizeOf(trial)) < 2);
    this.log.show(trial);
    this.forget.disabled = earlier.length === 0;
    this.canvases[1].node.ariaLabel = `The whole flight; earlier shots: ${scene.earlier.length}`;
    this.restyle();
  }

  private async findBestAngle(): Promise<void> {
    if (this.search.ariaBusy === "true") return;
    this.search.ariaBusy = "true";
    const overtaken = new Refusal("the setup was changed during the search; search again");
    try {
      const { scenario } = this.trial as Trial;
      const { angle } = await this.searcher.ask("bestAngle", { scenario });
      await this.host.change((draft) => {
        if (scenarioOf(draft) !== scenario) throw overtaken;
        draft.parameters.release_angle = angle;
      });
    } catch (error) {
      throw error instanceof Interrupted && !this.host.signal.aborted ? overtaken : error;
    } finally {
      this.search.ariaBusy = "false";
    }
  }
}

/** It outlasts the view, which is made anew at each visit. */
const shotLog = new ShotLog();

export const trebuchet: ViewSpec = {
  name: "trebuchet",
  tab: "Trebuchet",
  title: "The trebuchet",
  hint: "Choose an earlier shot to get its setup back.",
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
  create: (host) => new TrebuchetView(host, shotLog),
};
