// Keeps each setup in an entry of the browser's history, which makes Back and Undo the same thing.
import type { Setup } from "../setup/setup";
import type { Origin } from "../setup/store";

interface State {
  /** How many of the lab's entries come before this one. */
  depth: number;
  /** The address alone would not do: a large setup has no link. */
  setup?: Setup;
}

export interface HistoryClient {
  /** The user has moved to another entry. A new one has no setup yet. */
  arrive(hash: string, setup?: Setup): void;
  /** Whether the form's latest text is in no entry. */
  hasLooseText(): boolean;
  /** Accepts or refuses that text. */
  commit(): Promise<void>;
  /** Returns whether there was a refused entry to remove. */
  takeBackRefusal(): boolean;
}

/** Browsers limit how often the history may change. In milliseconds. */
const dragInterval = 300;

const stateOf = () => history.state as State | null;

export class SetupHistory {
  private depth = stateOf()?.depth ?? 0;
  private hash = location.hash;
  private isDragging = false;
  private isMoving = false;
  private writtenAt = 0;
  private unwritten?: { setup: Setup; hash: string; timer: number };
  /** A move that is being taken back, and the records that wait for that. */
  private detour?: { steps: number; records: (() => void)[] };

  constructor(private readonly client: HistoryClient) {
    addEventListener("popstate", () => this.onMove());
    addEventListener("pointerdown", () => (this.isDragging = false), true);
    // A key that is held on a slider is one drag, and so is a spell of typing in the editor.
    const goesOn = ({ repeat, target }: KeyboardEvent) =>
      repeat || (target as HTMLElement).isContentEditable;
    addEventListener("keydown", (event) => (this.isDragging &&= goesOn(event)), true);
  }

  /** The present entry's setup, which outlasts a reload. */
  get stored(): Setup | undefined {
    return stateOf()?.setup;
  }

  get canUndo(): boolean {
    return this.depth > 0;
  }

  undo(): void {
    // A second call before the first has arrived could leave the lab.
    if (!this.canUndo || this.isMoving) return;
    this.go(-1);
  }

  /** A whole drag gets one entry. */
  record(setup: Setup, hash: string, origin: Origin): void {
    if (this.detour) {
      this.detour.records.push(() => this.record(setup, hash, origin));
      return;
    }
    if (origin === "drag" && this.isDragging) {
      if (performance.now() - this.writtenAt > dragInterval) {
        this.cancel();
        this.write(setup, hash, false);
        return;
      }
      const timer = this.unwritten?.timer ?? window.setTimeout(() => this.flush(), dragInterval);
      this.unwritten = { setup, hash, timer };
      return;
    }
    this.flush();
    const isChanged = JSON.stringify(setup) !== JSON.stringify(this.stored);
    const isNewEntry = isChanged && ["edit", "drag", "open"].includes(origin);
    if (origin !== "retry") this.isDragging = isNewEntry && origin === "drag";
    this.write(setup, hash, isNewEntry);
  }

  private go(steps: number): void {
    this.flush();
    this.isMoving = true;
    history.go(steps);
  }

  /** A page cannot hold Back as it does a click. So it returns, commits, and then moves again. */
  private onMove(): void {
    const { detour } = this;
    const steps = (stateOf()?.depth ?? this.depth) - this.depth;
    this.cancel();
    if (steps !== 0 && (detour || (!this.isMoving && this.client.hasLooseText()))) {
      this.detour ??= { steps, records: [] };
      history.go(-steps);
      return;
    }
    this.detour = undefined;
    if (detour && stateOf()) {
      const from = this.depth;
      for (const record of detour.records) record();
      void this.client.commit().then(() => this.moveAgain(detour.steps, this.depth > from));
      return;
    }
    // To follow a link adds an entry, unless it leads to the present address.
    this.depth = stateOf()?.depth ?? this.depth + Number(location.hash !== this.hash);
    this.hash = location.hash;
    this.isMoving = false;
    this.client.arrive(location.hash, stateOf()?.setup);
  }

  private moveAgain(steps: number, hasNewEntry: boolean): void {
    // A new entry has taken the place of all that lay ahead.
    if (steps > 0 && hasNewEntry) return;
    if (steps === -1 && this.client.takeBackRefusal()) return;
    // One that was picked from the browser's list is now a step further away.
    this.go(steps < -1 && hasNewEntry ? steps - 1 : steps);
  }

  private flush(): void {
    if (this.unwritten) this.write(this.unwritten.setup, this.unwritten.hash, false);
    this.cancel();
  }

  private cancel(): void {
    clearTimeout(this.unwritten?.timer);
    this.unwritten = undefined;
  }

  private write(setup: Setup, hash: string, isNewEntry: boolean): void {
    const state: State = { depth: this.depth + Number(isNewEntry), setup };
    history[isNewEntry ? "pushState" : "replaceState"](state, "", hash);
    this.writtenAt = performance.now();
    this.depth = state.depth;
    this.hash = location.hash;
  }
}
