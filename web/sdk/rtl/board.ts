import type { Cipher, PublicCipher } from "#wasm";
import { Bus } from "../../../rtl/driver/bus.ts";
import { Chip, type KeySource } from "../../../rtl/driver/chip.ts";
import type { Delegate } from "../session/work.ts";
import type { Lane } from "../types.ts";
import { ChipDelegate } from "./delegate.ts";
import { instantiate } from "./module.ts";

/** A connection's simulated accelerator. */
export class Board {
  readonly #chip: Chip;
  readonly #memory: WebAssembly.Memory;

  static async open(): Promise<Board> {
    const { shim, memory } = await instantiate();
    return new Board(new Chip(new Bus(shim)), memory);
  }

  private constructor(chip: Chip, memory: WebAssembly.Memory) {
    this.#chip = chip;
    this.#memory = memory;
  }

  /** What does a lane's work on this board. `publicCipher` encrypts, if there is one. */
  delegate(key: KeySource, lane: Lane, cipher: Cipher, publicCipher?: PublicCipher): Delegate {
    return new ChipDelegate(this.#chip, key, lane, cipher, publicCipher);
  }

  /** Clears the whole simulation, whose queues and stack have held secrets too. */
  wipe(): void {
    new Uint8Array(this.#memory.buffer).fill(0);
  }
}
