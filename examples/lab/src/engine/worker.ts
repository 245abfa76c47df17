// Holds one instance of the WebAssembly module. The first message is the module.
import type { Answer, Question } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  lab_request(bytes: number): number;
  lab_answer(): number;
  lab_lists(): number;
}

/** The module asks its host for nothing but the time. */
async function instantiate(module: WebAssembly.Module): Promise<Exports> {
  const view = () => new DataView(engine.memory.buffer);
  const instance = await WebAssembly.instantiate(module, {
    env: { emscripten_notify_memory_growth: () => undefined },
    wasi_snapshot_preview1: {
      clock_time_get(_clock: number, _precision: bigint, nanoseconds: number) {
        view().setBigUint64(nanoseconds, BigInt(Math.round(performance.now() * 1e6)), true);
        return 0;
      },
      environ_sizes_get(count: number, bytes: number) {
        view().setUint32(count, 0, true);
        view().setUint32(bytes, 0, true);
        return 0;
      },
      environ_get: () => 0,
      proc_exit() {
        throw new Error("aborted");
      },
    },
  });
  const engine = instance.exports as unknown as Exports;
  engine._initialize();
  return engine;
}

function answer(engine: Exports, request: object): object {
  const bytes = new TextEncoder().encode(JSON.stringify(request));
  const place = engine.lab_request(bytes.length);
  new Uint8Array(engine.memory.buffer).set(bytes, place);
  const start = engine.lab_answer();
  const memory = new Uint8Array(engine.memory.buffer);
  const lists = new Float64Array(memory.buffer, engine.lab_lists());
  const text = new TextDecoder().decode(memory.subarray(start, memory.indexOf(0, start)));
  return JSON.parse(text, (_key, value) =>
    value?.["list from"] === undefined ? value : lists.slice(value["list from"], value["list to"]),
  );
}

onmessage = ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  const ready = instantiate(module);
  onmessage = async ({ data: { id, request } }: MessageEvent<Question>) => {
    try {
      postMessage({ id, reply: answer(await ready, request) } satisfies Answer);
    } catch (error) {
      postMessage({ id, crash: String(error) } satisfies Answer);
    }
  };
};
