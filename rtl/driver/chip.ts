import { type Bus, INPUTS, OUTPUTS, SimulationError } from "./bus.ts";
import {
  type Build,
  buildOf,
  COMMAND,
  ERRORS,
  FLAG,
  REGISTER,
  type Status,
  statusOf,
  type Unit,
} from "./registers.ts";
import { bytesOf, packedSize, type Transfer } from "./transfers.ts";

const SEED_BYTES = 32;
/** In cycles: how often a busy unit is asked again, and for how long. */
const POLL = { every: 256, patience: 2 ** 21 };

/** A write that the accelerator answered with an error. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly reason: (typeof ERRORS)[number];

  constructor(address: number, reason: Refusal["reason"]) {
    super(`The accelerator refused a write to 0x${address.toString(16)}: ${reason}.`);
    this.reason = reason;
  }
}

/** A key, as the core holds it. */
export interface KeySource {
  /** A copy, which the driver wipes. */
  seed(): Uint8Array;
  publicKey(): Uint8Array;
}

export interface Outcome {
  packets: Uint8Array[];
  /** By the accelerator's own count, from the command to its last beat. */
  cycles: number;
}

/** The accelerator's driver. A call returns once its work is done, but for `feed` and `start`. */
export class Chip {
  readonly bus: Bus;
  readonly build: Build;

  /** Resets the design. */
  constructor(bus: Bus) {
    this.bus = bus;
    this.reset();
    this.build = buildOf(this.read(REGISTER.build));
  }

  get status(): Status {
    return statusOf(this.read(REGISTER.status));
  }

  /** That of the next ciphertext. */
  get counter(): bigint {
    const [low, high] = [0, 4].map((offset) => BigInt(this.read(REGISTER.counter + offset)));
    return low | (high << 32n);
  }

  reset(): void {
    this.bus.reset();
    this.settle("encryptor", "decryptor");
  }

  /** Stops any work, and clears every secret. */
  wipe(): void {
    const { bus } = this;
    // An output may be withdrawn in mid-packet, so none is kept waiting.
    for (const stream of OUTPUTS) bus.stall(stream, { chance: 0, longest: 1 });
    this.write(REGISTER.command, COMMAND.wipe);
    for (const stream of [...INPUTS, ...OUTPUTS]) bus.abandon(stream);
    this.settle("encryptor", "decryptor");
  }

  /** Loads the encryptor, unless it has a key of this kind. So wipe before a change of key. */
  equipEncryptor(key: KeySource, isPublic: boolean): void {
    if (this.status.encryptor.key === (isPublic ? "public" : "sparse")) return;
    if (isPublic) this.loadPublicKey(key.publicKey());
    else this.#derive(key, COMMAND.loadEncryptKey, "encryptor");
    if (isPublic && this.status.badPublicKey)
      throw new Error("The public key has a residue of q or more.");
  }

  /** The same for the decryptor, whose secret depends on the lane. */
  equipDecryptor(key: KeySource, live: boolean): void {
    if (this.status.decryptor.key === (live ? "sparse" : "main")) return;
    this.#derive(key, COMMAND.loadDecryptKey | (live ? FLAG.live : 0), "decryptor");
  }

  /** Takes a public key's whole message, which ends with its `b`. */
  loadPublicKey(message: Uint8Array): void {
    this.write(REGISTER.command, COMMAND.loadPublicKey);
    this.bus.send("key", message.subarray(-packedSize(this.build.degree, this.build.primeBits)));
    this.settle("encryptor");
  }

  /** `position` is the core's: the public seed, the error seed and the next counter. */
  startSeries(position: Uint8Array, isPublic: boolean): void {
    this.writeBytes(REGISTER.publicSeed, position.subarray(0, SEED_BYTES));
    this.writeBytes(REGISTER.errorSeed, position.subarray(SEED_BYTES, 2 * SEED_BYTES));
    this.writeBytes(REGISTER.firstCounter, position.subarray(2 * SEED_BYTES));
    this.write(REGISTER.command, isPublic ? COMMAND.startPublicSeries : COMMAND.startSeries);
  }

  loadTable(table: Uint32Array): void {
    this.writeBytes(REGISTER.table, bytesOf(table));
  }

  run(transfer: Transfer): Outcome {
    this.start(transfer);
    this.feed(transfer);
    return this.finish(transfer);
  }

  start(transfer: Transfer): void {
    this.configure(transfer);
    this.write(REGISTER.command, transfer.command);
  }

  /** A command copies its settings, so the next one's can be written while it runs. */
  configure({ settings }: Transfer): void {
    for (const name of ["samples", "bits", "origin", "range"] as const)
      if (settings[name] !== undefined) this.write(REGISTER[name], settings[name]);
  }

  /** Queues a transfer's data, which may wait at the ports before it starts. */
  feed({ inputs }: Transfer): void {
    for (const [stream, bytes] of inputs) this.bus.send(stream, bytes);
  }

  finish({ unit, output, packets: lengths }: Transfer): Outcome {
    const packets = this.bus.receive(output, lengths);
    this.settle(unit);
    const cycles = unit === "encryptor" ? REGISTER.encryptCycles : REGISTER.decryptCycles;
    return { packets, cycles: this.read(cycles) };
  }

  /** Waits until these units are idle. */
  settle(...units: Unit[]): void {
    for (let waited = 0; waited < POLL.patience; waited += POLL.every) {
      const { status } = this;
      if (!units.some((unit) => status[unit].busy)) return;
      this.bus.idle(POLL.every);
    }
    throw new SimulationError(`The ${units.join(" or the ")} stayed busy.`);
  }

  read(address: number): number {
    const { value, okay } = this.bus.read(address);
    if (!okay) throw new SimulationError(`0x${address.toString(16)} cannot be read.`);
    return value;
  }

  write(address: number, value: number, strobes?: number): void {
    if (!this.bus.write(address, value, strobes))
      throw new Refusal(address, ERRORS[this.read(REGISTER.error)]);
  }

  writeBytes(address: number, bytes: Uint8Array): void {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at < bytes.length; at += 4) this.write(address + at, view.getUint32(at, true));
  }

  #derive(key: KeySource, command: number, unit: Unit): void {
    const seed = key.seed();
    try {
      this.writeBytes(REGISTER.keySeed, seed);
    } finally {
      seed.fill(0);
    }
    this.write(REGISTER.command, command);
    this.settle(unit);
  }
}
