import { mayHaveGpu } from "#platform";
import type { Backend } from "../types.ts";
import { findAdapter, type Gpu, noGpu } from "./device.ts";
import { measureBreakEven } from "./measure.ts";

/**
 * `auto` looks for a GPU once Wasm has spent this long on batches of at least this many
 * ciphertexts. Starting one costs about as much, so a short job never pays for it.
 */
export const WORTH_A_LOOK = { ms: 500, ciphertexts: 4 };

/** Something on the GPU that holds secrets until it is freed. */
interface Resident {
  free(): void;
}

/** A connection's GPU, and the choice of when to use it. After any failure it is never used again. */
export class Accelerator {
  readonly #onChange: () => void;
  readonly #residents = new Map<unknown, Promise<Resident>>();
  #gpu: Gpu | undefined;
  #evictions: Promise<unknown> = Promise.resolve();
  #breakEven = 1;
  #wasmMsLeft = Number.POSITIVE_INFINITY;
  #released = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  async start(backend: Backend): Promise<void> {
    if (backend === "auto") this.#wasmMsLeft = WORTH_A_LOOK.ms;
    if (backend !== "webgpu") return;
    try {
      this.#adopt(await (await findAdapter()).open());
    } catch (error) {
      noGpu(error);
    }
  }

  /** The most coefficients that the GPU takes at once. */
  get capacity(): number {
    return this.#gpu?.kernels.maxCoefficients() ?? 0;
  }

  /** Whether a batch of this many ciphertexts should go to the GPU. */
  takes(ciphertexts: number): boolean {
    return this.#gpu !== undefined && ciphertexts >= this.#breakEven;
  }

  /** Notes time that Wasm spent on a batch of this many ciphertexts. */
  noteWasm(ciphertexts: number, ms: number): void {
    if (ciphertexts < WORTH_A_LOOK.ciphertexts) return;
    this.#wasmMsLeft -= ms;
    if (this.#wasmMsLeft > 0) return;
    this.#wasmMsLeft = Number.POSITIVE_INFINITY;
    // Frames go on in Wasm meanwhile, and stay there if this fails.
    this.#tryOut().catch(() => {});
  }

  /** Runs `work` on what `make` puts on the GPU, once for each `make`. A failure gives nothing. */
  async attempt<R extends Resident, T>(
    make: (gpu: Gpu) => Promise<R>,
    work: (resident: R, gpu: Gpu) => Promise<T>,
  ): Promise<T | undefined> {
    const gpu = this.#gpu;
    if (!gpu) return undefined;
    try {
      if (!this.#residents.has(make)) this.#residents.set(make, make(gpu));
      return await work((await this.#residents.get(make)) as R, gpu);
    } catch {
      if (this.#gpu) {
        void this.release();
        this.#onChange();
      }
      return undefined;
    }
  }

  /** Wipes what `make` put on the GPU. */
  evict(make: unknown): void {
    const wiped = this.#residents.get(make)?.then(
      (resident) => resident.free(),
      () => {},
    );
    this.#evictions = Promise.all([this.#evictions, wiped]);
    this.#residents.delete(make);
  }

  /** Wipes every secret on the GPU, and lets the device go. */
  async release(): Promise<void> {
    for (const make of this.#residents.keys()) this.evict(make);
    this.#gpu?.device.free();
    this.#gpu = undefined;
    this.#released = true;
    await this.#evictions;
  }

  async #tryOut(): Promise<void> {
    if (!mayHaveGpu()) return;
    const adapter = await findAdapter();
    if (adapter.software || this.#released) return;
    const gpu = await adapter.open();
    this.#breakEven = await measureBreakEven(gpu).catch(() => Number.POSITIVE_INFINITY);
    if (!Number.isFinite(this.#breakEven)) void this.release();
    this.#adopt(gpu);
    if (this.#gpu) this.#onChange();
  }

  #adopt(gpu: Gpu): void {
    if (this.#released) gpu.device.free();
    else this.#gpu = gpu;
  }
}
