// The one owner of the setup, and of all that has been typed into the form and is not yet part of it.
// The form only shows this state. Views get the setup from here, and change it only through here.
import { isTyped, type Field, type Group } from "./fields";
import type { Check, Place, Ready, Refusal, Setup } from "./setup";

export type Edit = (draft: Setup) => unknown;

/** A field's text. It has a fault once it has been refused. */
export interface Entry {
  text: string;
  fault?: string;
  place?: Place;
}

/**
 * Where a setup came from. A `drag` is one of a stream of edits, and a `retry` is a refused entry
 * that the last edit has made acceptable. A `fallback` stands in for a broken link.
 */
export type Origin = "edit" | "drag" | "retry" | "open" | "address" | "fallback";

export const isEdit = (origin: Origin) => ["edit", "drag", "retry"].includes(origin);

export interface StoreClient {
  check: Check;
  groupsOf(ready: Ready): Group[];
  /** Another setup is in force. */
  onSetup(ready: Ready, origin: Origin): void;
  /** The entries may have changed, or work has begun or ended. */
  onState(): void;
}

const mostRemembered = 100;

export class SetupStore {
  ready?: Ready;
  groups: Group[] = [];

  private readonly entries = new Map<string, Entry>();
  /** The setups that edits have replaced, newest first. They hold values that may be wanted back. */
  private past: Setup[] = [];
  private lastRefused?: string;
  private queue: Promise<unknown> = Promise.resolve();
  private jobs = 0;

  constructor(private readonly client: StoreClient) {}

  get fields(): Field[] {
    return this.groups.flatMap((group) => group.fields);
  }

  /** The fields that show a text which is not in force. */
  get refused(): Field[] {
    return this.fields.filter((field) => isTyped(field) && this.entry(field.key)?.fault);
  }

  get isBusy(): boolean {
    return this.jobs > 0;
  }

  /** Whether every field shows what is in force, or else why not. */
  get isSettled(): boolean {
    return !this.isBusy && !this.hasTyped;
  }

  get hasTyped(): boolean {
    return this.unjudged().length > 0;
  }

  get endsInRefusal(): boolean {
    return this.lastRefused !== undefined;
  }

  entry(key: string): Entry | undefined {
    return this.entries.get(key);
  }

  /** Notes a field's text, for the next commit. */
  type(key: string, text: string): void {
    this.entries.set(key, { text });
    this.client.onState();
  }

  /** Accepts or refuses all that has been typed, or one field's text. Resolves after any earlier work. */
  commit(origin: "edit" | "drag" = "edit", only?: string): Promise<void> {
    // Only what is there now, since the user may go on to type in another field.
    const typed = this.unjudged().filter(([key]) => only === undefined || key === only);
    return this.enqueue(async () => {
      for (const [key, entry] of typed) {
        if (entry.fault !== undefined || this.entry(key) !== entry) continue;
        if (await this.judge(key, entry, origin)) await this.retryRefused();
        // Text that the setup keeps is taken back by way of the history, so that it can return.
        else if (this.field(key)?.kept?.text !== entry.text) this.lastRefused = key;
      }
    });
  }

  /** Rejects, and changes nothing, if the edited setup is refused. */
  change(edit: Edit, origin: "edit" | "drag"): Promise<void> {
    // Other edits follow a click, which has committed. Text typed since then may be unfinished.
    if (origin === "drag") void this.commit();
    return this.enqueue(async () => {
      const before = new Map(this.fields.map(({ key, text }) => [key, text]));
      await this.apply(edit, origin);
      // A value that is dragged or drawn at random takes the place of a refused one.
      for (const { key, text } of this.refused) {
        if (text !== before.get(key)) this.entries.delete(key);
      }
      await this.retryRefused();
    });
  }

  /** An edit that brings a whole setup back, and so leaves no entry. */
  restore(edit: Edit): Promise<void> {
    return this.enqueue(async () => {
      await this.apply(edit, "edit");
      for (const { key } of this.refused) this.entries.delete(key);
    });
  }

  /** Resolves after the work that has begun, and commits nothing. */
  async finishWork(): Promise<void> {
    while (this.isBusy) await this.queue;
  }

  /** Replaces the setup, and every entry. */
  open(load: () => Promise<Ready>, origin: "open" | "address" | "fallback"): Promise<void> {
    // The history is to hold the setup as it was typed, unless it has moved on already.
    if (origin === "open") void this.commit();
    return this.enqueue(async () => {
      const ready = await load();
      this.entries.clear();
      const goesOn = origin === "address" && ready.setup.model === this.ready?.setup.model;
      if (!goesOn) this.past = [];
      this.adopt(ready, origin);
      for (const { key, kept } of this.fields) {
        if (!kept || kept.text === null) continue;
        const entry = { text: kept.text };
        this.entries.set(key, entry);
        await this.judge(key, entry, "retry");
      }
    });
  }

  /** Returns whether the last thing done was a refused entry, which is then removed. */
  takeBackRefusal(): boolean {
    if (this.lastRefused === undefined) return false;
    this.entries.delete(this.lastRefused);
    this.lastRefused = undefined;
    this.client.onState();
    return true;
  }

  private field(key: string): Field | undefined {
    return this.fields.find((field) => field.key === key);
  }

  private unjudged(): [string, Entry][] {
    return [...this.entries].filter(([, entry]) => entry.fault === undefined);
  }

  /** One job at a time, so that each starts from the last one's result. */
  private enqueue(job: () => Promise<void>): Promise<void> {
    const count = (change: number) => {
      this.jobs += change;
      this.client.onState();
    };
    const done = this.queue.then(job).finally(() => count(-1));
    this.queue = done.catch(() => undefined);
    count(1);
    return done;
  }

  /** Returns whether the entry is accepted. */
  private async judge(key: string, entry: Entry, origin: Origin): Promise<boolean> {
    const field = this.field(key);
    const kept = field?.kept;
    try {
      // The field's own text may be rounded, so to enter it again must change nothing.
      if (field && (field.text !== entry.text || typeof kept?.text === "string")) {
        await this.apply(
          (draft) => field.apply(draft, entry.text, this.past, this.client.check),
          origin,
        );
      }
    } catch (error) {
      entry.fault = (error as Error).message;
      entry.place = (error as Refusal).place;
      if (kept && kept.text !== entry.text) {
        await this.apply((draft) => kept.set(draft, entry.text), origin);
      }
      return false;
    }
    if (this.entry(key) === entry) this.entries.delete(key);
    if (this.lastRefused === key) this.lastRefused = undefined;
    return true;
  }

  /** An edit may be what an entry was waiting for, as a longer arm is for a higher pivot. */
  private async retryRefused(): Promise<void> {
    for (const { key } of this.refused) {
      const entry = this.entry(key);
      if (entry?.fault !== undefined) await this.judge(key, entry, "retry");
    }
  }

  private async apply(edit: Edit, origin: Origin): Promise<void> {
    const { setup } = this.ready as Ready;
    const draft = structuredClone(setup);
    await edit(draft);
    const ready = await this.client.check(JSON.stringify(draft));
    if (origin !== "drag") this.past = [setup, ...this.past].slice(0, mostRemembered);
    this.adopt(ready, origin);
  }

  private adopt(ready: Ready, origin: Origin): void {
    this.ready = ready;
    this.groups = this.client.groupsOf(ready);
    this.lastRefused = undefined;
    // A menu or a box has sprung back from a refused choice, so only the reason was left.
    for (const field of this.fields) {
      if (!isTyped(field) && this.entry(field.key)?.fault) this.entries.delete(field.key);
    }
    this.client.onSetup(ready, origin);
  }
}
