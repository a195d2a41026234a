/** The functions of `rtl/sim/shim.cpp`, whose `Simulation*` is a `Handle` here. */
export interface Shim<Handle = unknown> {
  /** The memory through which beats cross. Any other call may replace it. */
  window(): DataView;
  open(seed: number): Handle;
  close(sim: Handle): void;
  reset(sim: Handle): void;
  stall(sim: Handle, channel: number, chance: number, longest: number): void;
  offer(sim: Handle, channel: number, count: number): number;
  abandon(sim: Handle, channel: number): void;
  collect(sim: Handle, channel: number): number;
  run(sim: Handle, cycles: number, channel: number, count: number): number;
  failure(sim: Handle): number;
}

const BEAT = { bytes: 16, data: 0, side: 8, cycle: 12 };
const WINDOW_BEATS = 2 ** 16;
export const WINDOW_BYTES = WINDOW_BEATS * BEAT.bytes;

/** In the shim's order: the five of AXI4-Lite, and then the streams. */
export const CHANNELS = [
  "aw",
  "w",
  "b",
  "ar",
  "r",
  "key",
  "plainIn",
  "cipher",
  "c1",
  "c0",
  "plainOut",
] as const;
export type Channel = (typeof CHANNELS)[number];
export const INPUTS = ["key", "plainIn", "c1", "c0"] as const;
export const OUTPUTS = ["cipher", "plainOut"] as const;
export type Input = (typeof INPUTS)[number];
export type Output = (typeof OUTPUTS)[number];

const BYTES_IN_BEAT = 8;
const LAST = 1 << 8;
const ALL_STROBES = 0xf;
const OKAY = 0;
/** Fills the spare bytes of a last beat, which the design must ignore. */
const SPARE = 0xa5;
const NEVER = 2 ** 32 - 1;

/** The design is stuck if it gives no beat for this many cycles. */
const PATIENCE = { register: 2 ** 14, stream: 2 ** 19 };

export interface Stalls {
  /** That a stall starts in a cycle, from 0 to 1. */
  chance: number;
  /** In cycles. */
  longest: number;
}

/** The simulated design has broken a rule, or stopped. */
export class SimulationError extends Error {
  override readonly name = "SimulationError";
}

/** One simulated design, by its AXI ports. Its clock runs only while a call waits for it. */
export class Bus<Handle = unknown> {
  readonly handle: Handle;
  cycle = 0;
  /** Hears of each beat, when the channel that it passed is next collected. */
  onBeat?: (channel: Channel, cycle: number) => void;
  readonly #shim: Shim<Handle>;

  /** `seed` decides the stalls, and what registers and RAM hold at power-up. */
  constructor(shim: Shim<Handle>, seed = 0) {
    this.#shim = shim;
    this.handle = shim.open(seed);
  }

  close(): void {
    this.#shim.close(this.handle);
  }

  /** One cycle of reset. Beats that were waiting, or had not been received, are dropped. */
  reset(): void {
    this.#shim.reset(this.handle);
    this.idle(0);
  }

  /** Holds back an input's `valid` or an output's `ready` at random. Idle data is then random. */
  stall(channel: Channel, { chance, longest }: Stalls): void {
    this.#shim.stall(this.handle, indexOf(channel), Math.round(chance * 2 ** 16), longest);
  }

  idle(cycles: number): void {
    this.#run(cycles, "b", NEVER);
  }

  /** Gives whether the write was answered `OKAY`. */
  write(address: number, value: number, strobes = ALL_STROBES): boolean {
    this.#offerWord("aw", address);
    this.#offerWord("w", value, strobes);
    return this.#answer("b").okay;
  }

  read(address: number): { value: number; okay: boolean } {
    this.#offerWord("ar", address);
    return this.#answer("r");
  }

  /** Queues bytes on a stream, from the start of a beat. They go while other calls wait. */
  send(stream: Input, bytes: Uint8Array): void {
    const run = WINDOW_BEATS * BYTES_IN_BEAT;
    for (let start = 0; start < bytes.length; start += run) {
      const [part, window] = [bytes.subarray(start, start + run), this.#shim.window()];
      const count = beatsIn(part.length);
      for (let at = 0; at < count * BYTES_IN_BEAT; at++)
        window.setUint8((at >> 3) * BEAT.bytes + (at & 7), part[at] ?? SPARE);
      this.#shim.offer(this.handle, indexOf(stream), count);
    }
  }

  /** The beats that the design has yet to take from a stream. */
  waiting(stream: Input): number {
    this.#collect(stream);
    return this.#shim.offer(this.handle, indexOf(stream), 0);
  }

  /** Drops what waits on a stream, and what has come of it. Gives the beats that had come. */
  abandon(stream: Input | Output): number {
    this.#shim.abandon(this.handle, indexOf(stream));
    return this.#collect(stream);
  }

  /** Waits for packets of these lengths in bytes, and refuses any other framing. */
  receive(stream: Output, lengths: readonly number[]): Uint8Array[] {
    const packets = lengths.map((length) => new Uint8Array(length));
    const total = lengths.reduce((sum, length) => sum + beatsIn(length), 0);
    let [packet, filled] = [0, 0];
    const take = (window: DataView, at: number): void => {
      if (packet === packets.length) this.#fail(`${stream} gave more than ${total} beats`);
      const left = lengths[packet] - filled;
      const kept = Math.min(left, BYTES_IN_BEAT);
      const side = window.getUint32(at + BEAT.side, true);
      let spare = 0;
      for (let byte = 0; byte < BYTES_IN_BEAT; byte++) {
        if (byte < kept) packets[packet][filled + byte] = window.getUint8(at + byte);
        else spare |= window.getUint8(at + byte);
      }
      if (side !== ((left === kept ? LAST : 0) | (2 ** kept - 1)) || spare !== 0) {
        const place = `byte ${filled} of ${lengths[packet]} in packet ${packet}`;
        this.#fail(`${stream} has the wrong tlast, tkeep or spare bytes at ${place}`);
      }
      [packet, filled] = left === kept ? [packet + 1, 0] : [packet, filled + kept];
    };
    for (let received = 0; received < total; ) {
      this.#run(PATIENCE.stream, stream, total - received);
      const count = this.#collect(stream, take);
      if (count === 0) {
        const untaken = INPUTS.map((input) => `${this.waiting(input)} on ${input}`).join(", ");
        this.#fail(`${stream} stopped after ${received} of ${total} beats (waiting: ${untaken})`);
      }
      received += count;
    }
    return packets;
  }

  #offerWord(channel: Channel, value: number, side = 0): void {
    const window = this.#shim.window();
    window.setUint32(BEAT.data, value, true);
    window.setUint32(BEAT.data + 4, 0, true);
    window.setUint32(BEAT.side, side, true);
    this.#shim.offer(this.handle, indexOf(channel), 1);
    this.#collect(channel);
  }

  #answer(channel: "b" | "r"): { value: number; okay: boolean } {
    const answer = { value: 0, okay: false };
    this.#run(PATIENCE.register, channel, 1);
    const count = this.#collect(channel, (window, at) => {
      answer.value = window.getUint32(at + BEAT.data, true);
      answer.okay = window.getUint32(at + BEAT.side, true) === OKAY;
    });
    if (count !== 1) this.#fail(`a register access got ${count} answers`);
    return answer;
  }

  /** Hands over each beat that has passed since the last call, and counts them. */
  #collect(channel: Channel, take?: (window: DataView, at: number) => void): number {
    for (let total = 0; ; ) {
      const count = this.#shim.collect(this.handle, indexOf(channel));
      const window = this.#shim.window();
      for (let at = 0; at < count * BEAT.bytes; at += BEAT.bytes) {
        this.onBeat?.(channel, window.getUint32(at + BEAT.cycle, true));
        take?.(window, at);
      }
      total += count;
      if (count < WINDOW_BEATS) return total;
    }
  }

  #run(cycles: number, channel: Channel, count: number): void {
    this.cycle = this.#shim.run(this.handle, cycles, indexOf(channel), count) >>> 0;
    const length = this.#shim.failure(this.handle);
    if (length === 0) return;
    const { buffer, byteOffset } = this.#shim.window();
    this.#fail(new TextDecoder().decode(new Uint8Array(buffer, byteOffset, length)));
  }

  #fail(reason: string): never {
    throw new SimulationError(`In cycle ${this.cycle}, ${reason}.`);
  }
}

function indexOf(channel: Channel): number {
  return CHANNELS.indexOf(channel);
}

export function beatsIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_IN_BEAT);
}
