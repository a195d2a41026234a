import type { Cipher, PublicCipher } from "#wasm";
import type { Chip, KeySource } from "../../../rtl/driver/chip.ts";
import { decryption, encryption, halvesOf, packedSize } from "../../../rtl/driver/transfers.ts";
import { parsing } from "../errors.ts";
import type { Cycles, Delegate, Opening, Plain, Widths } from "../session/work.ts";
import type { Lane } from "../types.ts";

/** Ciphertexts at once. More overlap better, but the simulation holds the thread meanwhile. */
const PART = 8;

/** Does a lane's work on the accelerator. The core still writes and checks every header. */
export class ChipDelegate implements Delegate {
  readonly #chip: Chip;
  readonly #key: KeySource;
  readonly #live: boolean;
  readonly #cipher: Cipher;
  readonly #publicCipher: PublicCipher | undefined;

  constructor(chip: Chip, key: KeySource, lane: Lane, cipher: Cipher, publicCipher?: PublicCipher) {
    this.#chip = chip;
    this.#key = key;
    this.#live = lane === "live";
    this.#cipher = cipher;
    this.#publicCipher = publicCipher;
  }

  takes(): boolean {
    return true;
  }

  parts<T>(batch: readonly T[]): T[][] {
    const length = Math.ceil(batch.length / PART);
    return Array.from({ length }, (_, part) => batch.slice(part * PART, (part + 1) * PART));
  }

  async encrypt(plains: readonly Plain[], widths: Widths, cycles: Cycles): Promise<Uint8Array[]> {
    const [chip, { degree }] = [this.#chip, this.#chip.build];
    const [sender, isPublic] = [this.#publicCipher ?? this.#cipher, Boolean(this.#publicCipher)];
    chip.equipEncryptor(this.#key, isPublic);
    const position = sender.position();
    try {
      chip.startSeries(position, isPublic);
    } finally {
      position.fill(0);
    }
    const follows = (last: Plain, next: Plain): boolean =>
      valuesOf(last).length === degree && String(tableOf(last)) === String(tableOf(next));
    return commands(plains, follows).flatMap((run) => {
      const headers = parsing("The manifest", () =>
        run.map((plain) => sender.header(valuesOf(plain).length, ...widths)),
      );
      const [table, parts] = [tableOf(run[0]), run.map(valuesOf)];
      if (table) chip.loadTable(table);
      const values = join<Uint8Array | Uint32Array>(table ? Uint8Array : Uint32Array, parts);
      const outcome = chip.run(encryption({ values, widths, live: this.#live, isPublic }, degree));
      cycles.encryptCycles = (cycles.encryptCycles ?? 0) + outcome.cycles;
      const each = outcome.packets.length / run.length;
      return headers.map((header) =>
        join(Uint8Array, [header, ...outcome.packets.splice(0, each)]),
      );
    });
  }

  async decrypt(
    openings: readonly Opening[],
    cycles: Cycles,
  ): Promise<(Uint8Array | Uint32Array)[]> {
    const [chip, live, { degree }] = [this.#chip, this.#live, this.#chip.build];
    const checked = openings.map(({ message, counter, count, origin, scale }) => {
      const [c0Bits, c1Bits] = parsing("The server's reply", () =>
        this.#cipher.replyWidths(message, counter, count),
      );
      const widths = [c0Bits, c1Bits] as const;
      const settings = { widths, origin, scale };
      return { count, settings, reply: halvesOf(message, count, widths, degree) };
    });
    chip.equipDecryptor(this.#key, live);
    const alike = commands(
      checked,
      (last, next) => JSON.stringify(last.settings) === JSON.stringify(next.settings),
    );
    return alike.flatMap((run) => {
      const [{ settings }, last] = [run[0], run[run.length - 1]];
      // Only a command's last reply may be short, and halos leave most of them a little so.
      const replies = run.map(({ reply }) => {
        const missing = packedSize(degree, settings.widths[0]) - reply.c0.length;
        if (reply === last.reply) return reply;
        return { ...reply, c0: join(Uint8Array, [reply.c0, new Uint8Array(missing)]) };
      });
      const samples = (run.length - 1) * degree + last.count;
      const outcome = chip.run(decryption({ ...settings, replies, samples, live }, degree));
      cycles.decryptCycles = (cycles.decryptCycles ?? 0) + outcome.cycles;
      return outcome.packets.map((bytes, at) =>
        (settings.scale ? bytes : new Uint32Array(bytes.buffer)).subarray(0, run[at].count),
      );
    });
  }
}

/** Cuts a batch into runs that one command can take, since only those overlap on the chip. */
function commands<T>(batch: readonly T[], follows: (last: T, next: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const [at, each] of batch.entries()) {
    if (at > 0 && follows(batch[at - 1], each)) runs[runs.length - 1].push(each);
    else runs.push([each]);
  }
  return runs;
}

function valuesOf(plain: Plain): Uint8Array | Uint32Array {
  return "turns" in plain ? plain.turns : plain.samples;
}

function tableOf(plain: Plain): Uint32Array | undefined {
  return "table" in plain ? plain.table : undefined;
}

function join<T extends Uint8Array | Uint32Array>(
  Kind: new (length: number) => T,
  parts: readonly ArrayLike<number>[],
): T {
  const whole = new Kind(parts.reduce((sum, { length }) => sum + length, 0));
  let start = 0;
  for (const part of parts) {
    whole.set(part, start);
    start += part.length;
  }
  return whole;
}
