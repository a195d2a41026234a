import { createCipheriv, createHash } from "node:crypto";
import { Cipher, Key, Preset, PublicCipher } from "#wasm";
import { encryptInWasm } from "../../web/sdk/session/work.ts";
import { loadWasm } from "../../web/sdk/wasm.ts";
import { CONFIGURATIONS, type ConfigurationName } from "../design.ts";
import { Bus, CHANNELS, INPUTS, OUTPUTS, type Shim, type Stalls } from "../driver/bus.ts";
import { Chip, type Outcome } from "../driver/chip.ts";
import {
  bytesOf,
  counts,
  decryption,
  encryption,
  halvesOf,
  packedSize,
  type Transfer,
  type Widths,
} from "../driver/transfers.ts";
import { compare } from "./compare.ts";

export const OPERATIONS = ["encrypt", "encrypt-public", "decrypt"] as const;

/** One command, on random data. */
export interface Job {
  operation: (typeof OPERATIONS)[number];
  /** Default N, which is one full ciphertext. */
  samples?: number;
  /** Default 12 and 16, or whole residues for a public key on `deep`. */
  widths?: Widths;
  live?: boolean;
  turns?: boolean;
  /** Whose series to go on with. Default: a new one's. */
  sender?: Cipher | PublicCipher;
  /** Every byte of the replies. Default: random ones. */
  fill?: number;
}

type FullJob = Job & Required<Pick<Job, "samples" | "widths" | "live" | "turns">>;

/** A job's command, with what it needs loaded and what the core makes of it. */
export interface Plan {
  transfer: Transfer;
  /** Gives the chip the key, the series and the table. */
  load(): void;
  /** Throws at the first value that differs from the core's. */
  check(outcome: Outcome): void;
}

/** From a stall in one cycle of many to one long enough to fill every queue. */
const PACES: Stalls[] = [
  { chance: 0.3, longest: 1 },
  { chance: 0.1, longest: 12 },
  { chance: 0.002, longest: 600 },
];

const REPLY_HEADER = 21;

/** Sets a simulated accelerator beside the Rust core, under one key. Seeds decide everything. */
export class Trial {
  readonly chip: Chip;
  readonly key: Key;
  readonly table: Uint32Array;
  /** Seeded bytes. */
  readonly random: (length: number) => Uint8Array;
  readonly #isWide: boolean;

  /** `seed` decides keys and data, and `busSeed` stalls and the state at power-up. */
  static async open(
    model: Shim,
    name: ConfigurationName,
    seed = 1,
    busSeed = seed,
  ): Promise<Trial> {
    await loadWasm();
    return new Trial(new Chip(new Bus(model, busSeed)), CONFIGURATIONS[name].preset, seed);
  }

  private constructor(chip: Chip, preset: string, seed: number) {
    this.chip = chip;
    this.random = generator(seed);
    this.key = this.#drawing(() => new Key(new Preset(preset)));
    this.table = this.#turns(256);
    this.#isWide = chip.build.primeBits > 32;
  }

  close(): void {
    this.chip.bus.close();
  }

  /** Stalls every channel from now on, each at a pace that `seed` picks. */
  stall(seed: number): void {
    const draws = generator(seed)(CHANNELS.length);
    for (const [at, channel] of CHANNELS.entries()) {
      const isStream = [...INPUTS, ...OUTPUTS].some((stream) => stream === channel);
      this.chip.bus.stall(channel, PACES[draws[at] % (isStream ? PACES.length : 2)]);
    }
  }

  /** Runs a job, and throws unless it gives the core's bytes and takes exactly its own beats. */
  run(job: Job): Outcome {
    const plan = this.plan(job);
    plan.load();
    const outcome = this.chip.run(plan.transfer);
    plan.check(outcome);
    this.checkDrained();
    return outcome;
  }

  checkDrained(): void {
    const { bus } = this.chip;
    for (const stream of INPUTS)
      if (bus.waiting(stream) > 0) throw new Error(`Beats were left on ${stream}.`);
    for (const stream of OUTPUTS)
      if (bus.abandon(stream) > 0) throw new Error(`Too many beats came on ${stream}.`);
  }

  plan(job: Job): Plan {
    const { degree, primeBits } = this.chip.build;
    const whole = this.#isWide && job.operation === "encrypt-public";
    const widths = whole ? ([primeBits, primeBits] as const) : ([12, 16] as const);
    const full = { samples: degree, widths, live: false, turns: false, ...job };
    return job.operation === "decrypt" ? this.#decryption(full) : this.#encryption(full);
  }

  /** The core's encryptor, under new seeds. */
  sender(isPublic: boolean, live: boolean): Cipher | PublicCipher {
    return this.#drawing(() =>
      isPublic ? new PublicCipher(this.key.publicKey(), live) : new Cipher(this.key, live),
    );
  }

  #encryption({ operation, samples, widths, live, turns, sender: given }: FullJob): Plan {
    const [{ chip, key, table }, { degree }] = [this, this.chip.build];
    const isPublic = operation === "encrypt-public";
    const sender = given ?? this.sender(isPublic, live);
    const position = sender.position();
    const values = turns ? this.#turns(samples) : this.random(samples);
    const expected = counts(samples, degree).flatMap((count, at) => {
      const part = values.subarray(at * degree, at * degree + count);
      const plain = part instanceof Uint32Array ? { turns: part } : { samples: part, table };
      const message = encryptInWasm(sender, plain, widths);
      const { c1, c0 } = halvesOf(message, count, [widths[0], isPublic ? widths[1] : 0], degree);
      const halves = [
        { name: `c1 of ciphertext ${at}`, bytes: c1, bits: widths[1] },
        { name: `c0 of ciphertext ${at}`, bytes: c0, bits: widths[0] },
      ];
      return isPublic ? halves : halves.slice(1);
    });
    return {
      transfer: encryption({ values, widths, live, isPublic }, degree),
      load() {
        chip.equipEncryptor(key, isPublic);
        chip.startSeries(position, isPublic);
        if (!turns && !chip.status.hasTable) chip.loadTable(table);
      },
      check: ({ packets }) => compare(packets, expected),
    };
  }

  #decryption(job: FullJob): Plan {
    const [{ chip, key }, { degree, primeBits }] = [this, this.chip.build];
    const { samples, widths, live, turns } = job;
    const { messages, expected, ...decoding } =
      widths[0] === primeBits ? this.#wholeCiphertexts(job) : this.#randomReplies(job);
    const replies = counts(samples, degree).map((count, at) =>
      halvesOf(messages[at], count, widths, degree),
    );
    const wanted = expected.map((values, at) => ({
      name: `reply ${at}`,
      bytes: bytesOf(values),
      bits: turns ? 32 : 8,
    }));
    return {
      transfer: decryption({ replies, samples, widths, live, ...decoding }, degree),
      load: () => chip.equipDecryptor(key, live),
      check: ({ packets }) => compare(packets, wanted),
    };
  }

  /** Any bytes are a reply, and decrypt to something that every implementation must agree on. */
  #randomReplies({ samples, widths, live, turns, fill }: FullJob) {
    const { degree, preset } = this.chip.build;
    const [origin, draw] = new Uint32Array(this.random(8).buffer);
    // Most results are within 0..255, and some are clamped at each end.
    const { span, low } = { span: 300 + (draw % 200), low: -1 - ((draw >>> 16) % 40) };
    const receiver = this.#drawing(() => new Cipher(this.key, live));
    const [messages, expected]: [Uint8Array[], (Uint8Array | Uint32Array)[]] = [[], []];
    for (const count of counts(samples, degree)) {
      const body = packedSize(degree, widths[1]) + packedSize(count, widths[0]);
      const header = [...Buffer.from("VEIL"), 1, 4, preset, ...Array(8).fill(0)];
      const message = this.random(REPLY_HEADER + body);
      if (fill !== undefined) message.fill(fill);
      message.set([...header, ...bytesOf(Uint32Array.of(count)), ...widths]);
      messages.push(message);
      const bytes = new Uint8Array(count);
      if (!turns) receiver.decrypt(message, 0n, bytes, origin, span, low);
      expected.push(turns ? receiver.decryptTurns(message, 0n, count, origin) : bytes);
    }
    receiver.free();
    return { messages, expected, origin, scale: turns ? undefined : { span, low } };
  }

  /** No reply holds whole residues, so these are the core's public-key ciphertexts of bytes. */
  #wholeCiphertexts({ samples, widths, live, turns }: FullJob) {
    if (!live || turns) throw new Error("Whole residues are tried on the live lane, as bytes.");
    const sender = this.sender(true, true);
    const table = Uint32Array.from({ length: 256 }, (_, byte) => byte * 2 ** 24);
    const expected = counts(samples, this.chip.build.degree).map(this.random);
    const messages = expected.map((bytes) =>
      encryptInWasm(sender, { samples: bytes, table }, widths),
    );
    sender.free();
    return { messages, expected, origin: 2 ** 23, scale: { span: 256, low: 0 } };
  }

  /** Random turns, after the extreme ones. */
  #turns(length: number): Uint32Array {
    const turns = new Uint32Array(this.random(4 * length).buffer);
    if (length > 4) turns.set([0, 1, 2 ** 31, 2 ** 32 - 1]);
    return turns;
  }

  /** The core takes its seeds from the platform alone, so the platform is seeded for a moment. */
  #drawing<T>(make: () => T): T {
    const fill = (bytes: Uint8Array): void => bytes.set(this.random(bytes.length));
    Object.defineProperty(crypto, "getRandomValues", { value: fill, configurable: true });
    try {
      return make();
    } finally {
      Reflect.deleteProperty(crypto, "getRandomValues");
    }
  }
}

function generator(seed: number): (length: number) => Uint8Array {
  const key = createHash("sha256").update(String(seed)).digest();
  const stream = createCipheriv("aes-256-ctr", key, Buffer.alloc(16));
  return (length) => new Uint8Array(stream.update(Buffer.alloc(length)));
}
