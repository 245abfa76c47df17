// What a view and the workbench ask of each other.
import type { Engine } from "../engine/engine";
import type { Catalogue } from "../engine/protocol";
import type { Group } from "../setup/fields";
import type { LabOptions, Ready, Scenario, Setup } from "../setup/setup";
import type { Edit } from "../setup/store";
import type { Range } from "../ui/slider";

/** Later than any end time. JSON has no infinity. */
export const theEnd = Number.MAX_VALUE;

export class NothingRun extends Error {
  constructor() {
    super("nothing has been run yet with this setup");
  }
}

export interface Host {
  catalogue: Catalogue;
  /** Aborted when the view is left. That also ends its engines. */
  signal: AbortSignal;
  newEngine(): Engine;
  /** Resolves once the edited setup is on show, or has been refused with a message. */
  change(edit: Edit): Promise<void>;
  /** The same for one of a stream of edits, which are undone together. */
  drag(edit: Edit): Promise<void>;
  /** The same for an edit that brings a whole setup back. It clears the form as a preset does. */
  restore(edit: Edit): Promise<void>;
  /** Points at the fields that may have made the run fail. */
  suspect(keys: string[]): void;
  /** Tells the user if the work fails. */
  background(what: string, work: Promise<unknown>): void;
  hold(isHeld: boolean): void;
  play(): void;
}

export interface Progress {
  t: number;
  over: boolean;
  steps: number;
  /** Of work, for those steps. */
  seconds: number;
  readings: Record<string, string>;
  /** Why the run is over, if it has neither failed nor reached the end time. */
  ending?: string;
  failures: string[];
  /** Of runs that go on, although their fixed steps have gone unstable. */
  instabilities: string[];
  notes: string[];
}

export interface View {
  stage: HTMLElement;
  tools: HTMLElement[];
  /** Stands under the readings. */
  results?: HTMLElement;
  panels: HTMLElement[];
  /** Starts this setup, which may be an edit of the last one, and goes on towards time t. */
  load(ready: Ready, isEdit: boolean, t: number): Promise<Progress>;
  /** The run is the same, but is to be shown otherwise. */
  restyle(ready: Ready): void;
  /** May fall short, if the work is heavy. */
  advance(to: number | "step"): Promise<Progress>;
  /** Rejects with `NothingRun` if the table would hold no result. */
  csv(): Promise<string>;
}

export interface Preset {
  name: string;
  about: string;
  /** One of the command line's presets, whose keys `scenario` replaces. */
  from?: string;
  scenario?: Partial<Scenario>;
  lab?: LabOptions;
}

export interface ViewSpec {
  /** In links and files. */
  name: string;
  tab: string;
  title: string;
  /** Is shown where no preset's words apply, so it must be true of every setup. */
  hint: string;
  /** With the least and the most coordinates. */
  models: Record<string, [number, number]>;
  /** Their defaults. Old links rely on these, so they must not change. */
  options: LabOptions;
  presets: Preset[];
  sliders?: Record<string, Range>;
  /** Parameters that the form gathers under titles of their own. */
  groups?: Record<string, string[]>;
  /** The method comes first in the form, and an edit keeps the time, so its effect shows at once. */
  comparesMethods?: boolean;
  /** Whether an edit runs to the end at once, since the whole run is what there is to see. */
  showsWholeRun?(ready: Ready): boolean;
  /** Stands in for a title that the user has not given. */
  titleOf?(setup: Setup): string;
  fields?(ready: Ready, catalogue: Catalogue): Group[];
  create(host: Host): View;
}
