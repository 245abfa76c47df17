// Keeps each setup in an entry of the browser's history, which makes Back and Undo the same thing.
import type { Setup } from "../setup/setup";
import type { Origin } from "../setup/store";

interface State {
  /** How many of the lab's entries come before this one. */
  depth: number;
  /** The address alone would not do: a large setup has no link. */
  setup?: Setup;
}

/** Browsers limit how often the history may change. In milliseconds. */
const dragInterval = 300;

const stateOf = () => history.state as State | null;

export class SetupHistory {
  private depth = stateOf()?.depth ?? 0;
  private hash = location.hash;
  private isDragging = false;
  private isGoingBack = false;
  private unwritten?: { setup: Setup; hash: string; timer: number };

  /** `arrive` is called when the user moves to another entry. A new one has no setup yet. */
  constructor(arrive: (hash: string, setup?: Setup) => void) {
    addEventListener("popstate", () => {
      this.cancel();
      // To follow a link adds an entry, unless it leads to the present address.
      this.depth = stateOf()?.depth ?? this.depth + Number(location.hash !== this.hash);
      this.hash = location.hash;
      this.isGoingBack = false;
      arrive(location.hash, stateOf()?.setup);
    });
    addEventListener("pointerdown", () => (this.isDragging = false), true);
    addEventListener("keydown", ({ repeat }) => (this.isDragging &&= repeat), true);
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
    if (!this.canUndo || this.isGoingBack) return;
    this.flush();
    this.isGoingBack = true;
    history.back();
  }

  /** A whole drag gets one entry. */
  record(setup: Setup, hash: string, origin: Origin): void {
    if (origin === "drag" && this.isDragging) {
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
    this.depth = state.depth;
    this.hash = location.hash;
  }
}
