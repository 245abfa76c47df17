// The library in a worker of its own, which answers requests in order.
import address from "@build/engine.wasm?url";
import { Refusal } from "../setup/setup";
import type { Answer, Question, Requests } from "./protocol";

/** Ends the work that waits for a reply which is no longer wanted. It is no fault. */
export class Interrupted extends Error {}

/** How long abandoned work may hold up the next request, in milliseconds. */
const patience = 250;

interface Waiting {
  question: Question;
  resolve(reply: never): void;
  reject(error: Error): void;
}

export async function compileEngine(): Promise<WebAssembly.Module> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  // Not streamed, since that needs a MIME type which some hosts do not send.
  return WebAssembly.compile(await response.arrayBuffer());
}

export class Engine {
  private worker?: Worker;
  private readonly waiting = new Map<number, Waiting>();
  private asked = 0;
  private answered = 0;
  private watchdog?: number;

  /** The signal ends the worker for good. */
  constructor(
    private readonly module: WebAssembly.Module,
    private readonly signal?: AbortSignal,
  ) {
    signal?.addEventListener("abort", () => this.stop(new Interrupted()));
  }

  ask<Name extends keyof Requests>(
    name: Name,
    fields: Parameters<Requests[Name]>[0],
  ): Promise<ReturnType<Requests[Name]>> {
    if (this.signal?.aborted) return Promise.reject(new Interrupted());
    const question = { id: ++this.asked, request: { ask: name, ...fields } };
    this.post(question);
    return new Promise((resolve, reject) =>
      this.waiting.set(question.id, { question, resolve, reject }),
    );
  }

  /** Abandons every open request. A worker that stays busy with one is replaced. */
  interrupt(): void {
    this.rejectAll(new Interrupted());
    clearTimeout(this.watchdog);
    this.watchdog = window.setTimeout(() => this.replaceIfStuck(), patience);
  }

  /** Frees the worker. The next request starts a new one. */
  stop(reason: Error = new Interrupted()): void {
    this.rejectAll(reason);
    this.worker?.terminate();
    this.worker = undefined;
    this.answered = this.asked;
  }

  private replaceIfStuck(): void {
    if (this.answered === this.asked || this.waiting.has(this.answered + 1)) return;
    this.worker?.terminate();
    this.worker = undefined;
    this.answered = this.asked - this.waiting.size;
    for (const { question } of this.waiting.values()) this.post(question);
  }

  private post(question: Question): void {
    if (!this.worker) {
      this.worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
      this.worker.onmessage = ({ data }: MessageEvent<Answer>) => this.receive(data);
      this.worker.onerror = () => this.stop(new Error("the library's worker could not be loaded"));
      this.worker.postMessage(this.module);
    }
    this.worker.postMessage(question);
  }

  private receive({ id, reply, crash }: Answer): void {
    if (!reply) {
      this.stop(new Error(`the library stopped, perhaps for lack of memory (${crash})`));
      return;
    }
    this.answered = id;
    const waiting = this.waiting.get(id);
    this.waiting.delete(id);
    if (reply.error === undefined) waiting?.resolve(reply as never);
    else waiting?.reject(new Refusal(reply.error, reply.place));
  }

  private rejectAll(error: Error): void {
    for (const { reject } of this.waiting.values()) reject(error);
    this.waiting.clear();
  }
}
