import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** A key set's folder: its preset, the bytes that it may grow to, and its owner. */
const SET = /^\w+-(\d+)-[0-9a-f]{64}$/;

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
  /** Making room goes by turns, so that two sets never count on the same space. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(folder: string, size: number) {
    this.#folder = folder;
    this.#size = size;
  }

  /** Makes room for a set by removing the least recently used, and says if it could. */
  admit(name: string, isInUse: (name: string) => boolean): Promise<boolean> {
    const admitted = this.#turn.then(async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      const others = (await readdir(this.#folder)).filter((set) => SET.test(set) && set !== name);
      const idle = others.filter((set) => !isInUse(set));
      let excess = bytesOf([name, ...others]) - this.#size;
      if (excess > bytesOf(idle)) return false;
      for (const set of excess > 0 ? await this.#oldestFirst(idle) : []) {
        if (excess <= 0) break;
        await this.remove(set);
        excess -= bytesOf([set]);
      }
      await mkdir(join(this.#folder, name), { recursive: true });
      await utimes(join(this.#folder, name), new Date(), new Date());
      return true;
    });
    this.#turn = admitted.catch(() => {});
    return admitted;
  }

  /** The pieces up to the first that is missing or damaged. The rest are removed. */
  async read(name: string): Promise<{ pieces: Piece[]; damaged?: string }> {
    const folder = join(this.#folder, name);
    const [files, pieces] = [(await readdir(folder)).sort(), [] as Piece[]];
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

  write(name: string, index: number, piece: Piece): Promise<void> {
    return writeFile(join(this.#folder, name, fileOf(index, piece)), piece.message);
  }

  remove(name: string): Promise<void> {
    return rm(join(this.#folder, name), { recursive: true, force: true });
  }

  async #oldestFirst(sets: string[]): Promise<string[]> {
    const dated = sets.map(async (set) => ({ set, ...(await stat(join(this.#folder, set))) }));
    return (await Promise.all(dated)).sort((a, b) => a.mtimeMs - b.mtimeMs).map(({ set }) => set);
  }
}

export function setName(preset: string, bytes: number, claim: string): string {
  return `${preset}-${bytes}-${sha256(claim)}`;
}

function bytesOf(sets: readonly string[]): number {
  return sets.reduce((sum, set) => sum + Number(SET.exec(set)?.[1]), 0);
}

function fileOf(index: number, { hash }: Piece): string {
  return `${String(index).padStart(4, "0")}-${hash}`;
}
