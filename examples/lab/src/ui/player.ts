// Play, pause, step, reset and speed, and the readings beside them.
import { Interrupted } from "../engine/engine";
import { theEnd, type Progress, type View } from "../views/view";
import { box, button, element, options, setText } from "./dom";
import { count, reading } from "./numbers";

const speeds = [0.02, 0.1, 0.25, 0.5, 1, 2, 5, 20];

/** A longer gap between frames, as in a hidden tab, is not made up for. In seconds. */
const longestFrame = 0.25;

/** Where a new run goes at once: nowhere, to the time that was on show, or to its end. */
export type Opening = "start" | "present" | "end";

const nextFrame = () => new Promise(requestAnimationFrame);

export class Player {
  readonly controls: HTMLElement;
  readonly readings = element("dl", { className: "readings" });
  readonly status = element("p", { className: "status", role: "status" });

  private readonly toggle = button("", () => this.playOrPause());
  /** By their keys. */
  private readonly buttons: Record<string, HTMLButtonElement> = {
    Space: this.toggle,
    S: button("Step", () => this.step()),
    E: button("To the end", () => this.finish()),
    R: button("Reset", () => this.reset()),
  };
  private readonly speed = element("select", {
    ariaLabel: "Speed",
    title: "Speed; below 1 is slow motion",
  });
  private isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  private isHeld = false;
  /** A time to reach as fast as possible. */
  private rushTo = 0;
  private stepsWanted = 0;
  private progress?: Progress;
  /** Stands for the present run, once it has started. */
  private run?: { view: View; isMoving: boolean };
  private restart?: () => Promise<void>;
  private starts = 0;
  private pace = { since: 0, t: 0, value: NaN };

  constructor() {
    this.speed.append(...options(speeds.map((speed) => [String(speed), `${speed}×`])));
    this.speed.value = "1";
    this.toggle.className = "primary";
    const buttons = Object.entries(this.buttons).map(([key, node]) =>
      Object.assign(node, { title: `Key: ${key}`, ariaKeyShortcuts: key }),
    );
    this.controls = box("controls", ...buttons, this.speed);
    document.addEventListener("keydown", (event) => this.press(event));
    this.showToggle();
  }

  /** Starts a run from `load`. */
  start(view: View, load: (t: number) => Promise<Progress>, opening: Opening): Promise<void> {
    const begin = async (rushTo: number) => {
      const turn = ++this.starts;
      this.run = undefined;
      this.rushTo = rushTo;
      this.stepsWanted = 0;
      const slow = setTimeout(() => turn === this.starts && this.say("Working…"), 400);
      try {
        const progress = await load(rushTo);
        if (turn !== this.starts) return;
        this.run = { view, isMoving: false };
        this.pace.value = NaN;
        this.show(progress);
        void this.move();
      } catch (error) {
        this.fail(error);
      } finally {
        clearTimeout(slow);
      }
    };
    this.restart = () => begin(0);
    const reached = this.progress?.over ? theEnd : (this.progress?.t ?? 0);
    const present = Math.max(this.rushTo, this.run ? reached : 0);
    return begin({ start: 0, present, end: theEnd }[opening]);
  }

  /** While a body is being dragged. */
  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    void this.move();
  }

  play(): void {
    this.isPlaying = true;
    void this.move();
  }

  private playOrPause(): void {
    if (this.isActive()) {
      this.pause();
    } else {
      if (this.progress?.over) void this.restart?.();
      this.play();
    }
  }

  private pause(): void {
    this.isPlaying = false;
    this.rushTo = this.stepsWanted = 0;
    this.showToggle();
  }

  private step(): void {
    const waiting = this.stepsWanted;
    this.pause();
    this.stepsWanted = waiting + 1;
    void this.move();
  }

  private finish(): void {
    this.rushTo = theEnd;
    void this.move();
  }

  private reset(): void {
    this.pause();
    void this.restart?.();
  }

  private press(event: KeyboardEvent): void {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || target.closest("input, select, .editor"))
      return;
    const key = event.key === " " ? "Space" : event.key.toUpperCase();
    if (!(key in this.buttons) || (key === "Space" && target.closest("button"))) return;
    event.preventDefault();
    // As a click, it waits for what has just been typed.
    this.buttons[key].click();
  }

  private isActive(): boolean {
    const { t = 0, over = false } = this.run ? (this.progress ?? {}) : {};
    return !over && (this.isPlaying || this.rushTo > t);
  }

  private async move(): Promise<void> {
    const run = this.run;
    this.showToggle();
    if (!run || run.isMoving) return;
    run.isMoving = true;
    let before = performance.now();
    this.pace = { ...this.pace, since: before, t: this.progress?.t ?? 0 };
    try {
      while (run === this.run && this.progress && !this.progress.over && !this.isHeld) {
        const { t } = this.progress;
        const now = performance.now();
        const passed = Math.min((now - before) / 1000, longestFrame);
        before = now;
        let to: number | "step" = t + passed * Number(this.speed.value);
        if (this.stepsWanted > 0) to = "step";
        else if (this.rushTo > t) to = this.rushTo;
        else if (!this.isPlaying) break;
        if (to === "step") --this.stepsWanted;
        // The work and the wait for the screen overlap.
        const [progress] = await Promise.all([run.view.advance(to), nextFrame()]);
        if (run === this.run) this.show(progress);
      }
    } catch (error) {
      this.fail(error);
    } finally {
      run.isMoving = false;
    }
  }

  private show(progress: Progress): void {
    this.progress = progress;
    const now = performance.now();
    if (now - this.pace.since > 500 && progress.t > this.pace.t) {
      const value = (1000 * (progress.t - this.pace.t)) / (now - this.pace.since);
      this.pace = { since: now, t: progress.t, value };
    }
    const { steps, seconds } = progress;
    const all = Object.entries({
      Time: `${progress.t.toFixed(3)} s`,
      ...progress.readings,
      Steps: count(steps),
      "Steps/s of work": steps > 0 && seconds > 1e-4 ? count(steps / seconds) : "–",
      Pace: reading(this.pace.value, "×", 3),
    });
    if (this.readings.children.length !== all.length) {
      this.readings.replaceChildren(...all.map(() => box("", element("dt"), element("dd"))));
    }
    all.forEach((texts, i) => {
      const pair = this.readings.children[i].children;
      texts.forEach((text, j) => setText(pair[j] as HTMLElement, text));
    });
    const ending = progress.over ? [progress.ending ?? "The run has reached its end."] : [];
    const lines = [
      ...(progress.failures.length > 0 ? progress.failures : ending),
      ...progress.instabilities,
      ...progress.notes,
    ];
    this.say(lines.join("\n"), progress.failures.length + progress.instabilities.length > 0);
    this.showToggle();
  }

  private fail(error: unknown): void {
    if (error instanceof Interrupted) return;
    this.run = undefined;
    this.pause();
    this.say(`The run failed: ${(error as Error).message}. Reset starts it again.`, true);
  }

  private say(text: string, isFailure = false): void {
    setText(this.status, text);
    this.status.classList.toggle("failed", isFailure);
  }

  private showToggle(): void {
    setText(this.toggle, this.isActive() ? "Pause" : "Play");
  }
}
