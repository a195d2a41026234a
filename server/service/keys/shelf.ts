import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Preset } from "#wasm";
import { presetNames } from "../../scheme.ts";

/** A key set's folder: its preset, and the hash of its owner's claim. */
const SET = new RegExp(`^(${presetNames.join("|")})-[0-9a-f]{64}$`);
/** Room is made for this many pieces at a time, so a client evicts little more than it sends. */
const STEP = 32;

export function sha256(bytes: Uint8Array | string): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** A piece's file is its message, named by its index and its hash. */
export interface Piece {
  message: Uint8Array;
  hash: string;
}

/** Key sets on disk. A file cut short by a crash fails its hash, so writes need no renaming. */
export class Shelf {
  readonly #folder: string;
  readonly #size: number;
  readonly #isInUse: (name: string) => boolean;
  /** Making room goes by turns, so that two sets never count on the same space. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(folder: string, size: number, isInUse: (name: string) => boolean) {
    this.#folder = folder;
    this.#size = size;
    this.#isInUse = isInUse;
  }

  /** The pieces up to the first that is missing or damaged. The rest are removed. */
  async read(name: string): Promise<{ pieces: Piece[]; damaged?: string }> {
    await this.#turn;
    const [folder, pieces] = [join(this.#folder, name), [] as Piece[]];
    if (!existsSync(folder)) return { pieces };
    await utimes(folder, new Date(), new Date());
    const files = (await readdir(folder)).sort();
    for (const file of files) {
      const message = await readFile(join(folder, file));
      const piece = { message, hash: sha256(message) };
      if (file !== fileOf(pieces.length, piece)) break;
      pieces.push(piece);
    }
    const rest = files.slice(pieces.length).map((file) => join(folder, file));
    for (const file of rest) await rm(file, { force: true });
    return { pieces, damaged: rest[0] };
  }

  async write(name: string, index: number, piece: Piece): Promise<void> {
    const write = (): Promise<void> =>
      writeFile(join(this.#folder, name, fileOf(index, piece)), piece.message);
    if (index % STEP !== 0) return write();
    const written = this.#turn.then(() => this.#makeRoom(name, index + 1)).then(write);
    this.#turn = written.catch(() => {});
    return written;
  }

  remove(name: string): Promise<void> {
    return rm(join(this.#folder, name), { recursive: true, force: true });
  }

  /** Removes the sets that were used longest ago. */
  async #makeRoom(name: string, pieces: number): Promise<void> {
    await mkdir(join(this.#folder, name), { recursive: true, mode: 0o700 });
    const others = (await readdir(this.#folder)).filter((set) => SET.test(set) && set !== name);
    const found = await Promise.allSettled(
      others.map(async (set) => {
        const folder = join(this.#folder, set);
        const [files, { mtimeMs }] = await Promise.all([readdir(folder), stat(folder)]);
        return { set, mtimeMs, bytes: bytesOf(set, files.length) };
      }),
    );
    // Another server on the same folder may have removed one meanwhile.
    const sets = found.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    let excess = sets.reduce((sum, { bytes }) => sum + bytes, bytesOf(name, pieces) - this.#size);
    for (const { set, bytes } of sets.sort((a, b) => a.mtimeMs - b.mtimeMs)) {
      if (excess <= 0 || this.#isInUse(set)) continue;
      await this.remove(set);
      excess -= bytes;
    }
    if (excess > 0) throw new Error("the key store is at its limit, and all its keys are in use");
  }
}

export function setName(preset: string, claim: string): string {
  return `${preset}-${sha256(claim)}`;
}

/** The room that a set with this many pieces has been given. */
function bytesOf(set: string, pieces: number): number {
  const preset = new Preset(set.split("-")[0]);
  return preset.keyBytes(0) - preset.keyBytes(STEP * Math.ceil(pieces / STEP));
}

function fileOf(index: number, { hash }: Piece): string {
  return `${String(index).padStart(4, "0")}-${hash}`;
}
