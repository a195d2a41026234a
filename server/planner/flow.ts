/**
 * A plan's outer level: how ciphertexts pass between the client, engine programs, tiles and frames.
 *
 * A *wire* gives a value for each batch, or for each of its tiles. Wires run in *passes*, and a new
 * pass starts wherever one must wait for all tiles or for the client.
 */
import type { Layout } from "../../web/sdk/protocol/layout.ts";
import type { KeySet } from "../engines/engine.ts";
import type { Program } from "./program.ts";

/** A checked ciphertext from the client, with `c0` as turns. */
export interface Upload {
  c0: Uint32Array;
  /** As turns, and as centred fractions of 2^bits. */
  liveC1(): Uint32Array;
  c1(bits: number): BigInt64Array;
  /** Its counter if its seed was announced, so that its mask may be in the bank. */
  foreseen?: number;
}

/** What a wire can use when it starts. */
export interface Context {
  layout: Layout;
  batch: number;
  tile: number;
  /** The live lane has none. */
  keys(): KeySet;
  /** A list that lasts as long as the job. */
  memory<T>(owner: object, tile: number): T[];
  run(program: Program, inputs: Uint8Array[]): Promise<Uint8Array[]>;
  /** The mask of an uploaded ciphertext, from the bank if it is there. */
  mask(counter: number): Promise<Uint8Array[]>;
  /** Times work that is done in this thread. */
  timed<T>(work: () => T): T;
  /** Takes the next place among the replies. */
  reply(make: (counter: bigint) => Promise<Uint8Array>): Promise<void>;
}

export interface Place {
  pass: number;
  perTile: boolean;
  /** The most programs that run one after another before it. */
  depth: number;
}

export interface Wire<T = unknown> extends Place {
  inputs: readonly Wire[];
  /** Called in order, batch by batch, before its inputs have their values. An upload has none. */
  start?(inputs: Promise<unknown>[], context: Context): Promise<T>;
  /** For an upload, the bits kept of c0. */
  bits?: number;
  /** The program that it runs, if any. */
  program?: Program;
  /** The size of its value if that is large, and of what it keeps for later frames. */
  bytes?: number;
  remembers?: number;
}

/** The wires of one pass that run once, or once for each tile. */
export interface Stage {
  perTile: boolean;
  /** In the order that the client sends them. */
  uploads: Wire<Upload>[];
  /** Each after its inputs, and replies in the order that the client expects them. */
  wires: Wire[];
  /** The wires that no later stage reads. */
  spent: Wire[];
}

type Wires<T extends readonly unknown[]> = { [K in keyof T]: Wire<T[K]> };

/** The earliest place that follows all of these. */
export function after(places: readonly Partial<Place>[]): Place {
  return {
    pass: Math.max(0, ...places.map(({ pass = 0 }) => pass)),
    perTile: places.some(({ perTile }) => perTile),
    depth: Math.max(0, ...places.map(({ depth = 0 }) => depth)),
  };
}

export function compute<const T extends readonly unknown[], R>(
  inputs: Wires<T>,
  work: (values: T, context: Context) => R | Promise<R>,
  { perTile, ...details }: Pick<Partial<Wire>, "perTile" | "bytes" | "program"> = {},
): Wire<R> {
  return {
    ...after([...inputs, { perTile }]),
    ...details,
    inputs,
    async start(promises, context) {
      const values = (await Promise.all(promises)) as unknown as T;
      return context.timed(() => work(values, context));
    },
  };
}

export function run(program: Program, inputs: readonly Wire<Uint8Array>[]): Wire<Uint8Array[]> {
  return compute(inputs, (values, context) => context.run(program, [...values]), { program });
}

/** The value of `frames` batches ago, or of the first batch. */
export function delay<T>(wire: Wire<T>, frames: number): Wire<T> {
  if (frames === 0) return wire;
  const delayed: Wire<T> = {
    ...after([wire]),
    inputs: [wire],
    bytes: wire.bytes,
    remembers: frames * (wire.bytes ?? 0),
    start([value], context) {
      const past = context.memory<Promise<T>>(delayed, context.tile);
      if (past.push(value as Promise<T>) > frames + 1) past.shift();
      return past[0];
    },
  };
  return delayed;
}

/** The sum of a wire over all tiles, by a program that adds two. */
export function overTiles(wire: Wire<Uint8Array>, adder: Program): Wire<Uint8Array> {
  const partial: Wire<Uint8Array> = {
    ...after([wire]),
    inputs: [wire],
    start([value], context) {
      const sums = context.memory<Promise<Uint8Array>>(partial, 0);
      const terms = [value as Promise<Uint8Array>, sums[0]];
      sums[0] =
        context.tile === 0
          ? terms[0]
          : Promise.all(terms).then(async (both) => (await context.run(adder, both))[0]);
      return sums[0];
    },
  };
  return {
    pass: partial.pass + 1,
    perTile: false,
    depth: partial.depth,
    inputs: [partial],
    start: (_, context) => context.memory<Promise<Uint8Array>>(partial, 0)[0],
  };
}

/** The wires that must run whether or not another reads them, and the order in which they run. */
export class Flow {
  readonly roots: Wire[] = [];
  readonly #uploads: Wire<Upload>[] = [];

  /** The bits can be set later. */
  upload(pass: number, perTile: boolean, bits?: number): Wire<Upload> {
    const wire = { pass, perTile, depth: 0, inputs: [], bits };
    this.#uploads.push(wire);
    this.roots.push(wire);
    return wire;
  }

  get lastPass(): number {
    return after(this.roots).pass;
  }

  reply<const T extends readonly unknown[]>(
    inputs: Wires<T>,
    place: Partial<Place>,
    encode: (values: T, counter: bigint, context: Context) => Uint8Array,
  ): void {
    this.roots.push({
      ...after([...inputs, place]),
      inputs,
      start: (promises, context) =>
        context.reply(async (counter) => {
          const values = (await Promise.all(promises)) as unknown as T;
          return context.timed(() => encode(values, counter, context));
        }),
    });
  }

  /** `initial` in the first batch, and afterwards what the wire given to `close` held in the last. */
  state<T>(initial: Wire<T>, perTile: boolean): { wire: Wire<T>; close(next: Wire<T>): void } {
    // Two places take turns, since the next value can be known before this one is read.
    const places = (context: Context): Promise<T>[] => context.memory(wire, context.tile);
    const wire: Wire<T> = {
      ...after([initial, { perTile }]),
      inputs: [initial],
      remembers: 2 * (initial.bytes ?? 0),
      start: ([first], context) => places(context)[(context.batch + 1) % 2] ?? first,
    };
    const close = (next: Wire<T>): void => {
      this.roots.push({
        ...after([next, { perTile }]),
        inputs: [next],
        start: ([value], context) => (places(context)[context.batch % 2] = value as Promise<T>),
      });
    };
    return { wire, close };
  }

  /** In each pass, what runs once goes before the tiles. */
  stages(): Stage[] {
    const indexOf = ({ pass, perTile }: Wire): number => 2 * pass + Number(perTile);
    const lastUse = new Map<Wire, number>();
    const visit = (wire: Wire): void => {
      if (lastUse.has(wire)) return;
      for (const input of wire.inputs) {
        visit(input);
        // A sum over tiles reads no tile's value, so it keeps none.
        if (wire.perTile || !input.perTile)
          lastUse.set(input, Math.max(indexOf(wire), lastUse.get(input) ?? 0));
      }
      lastUse.set(wire, indexOf(wire));
    };
    this.roots.forEach(visit);
    const wires = [...lastUse.keys()];
    return [...new Set(wires.map(indexOf))]
      .sort((a, b) => a - b)
      .map((index) => ({
        perTile: index % 2 === 1,
        uploads: this.#uploads.filter((wire) => indexOf(wire) === index),
        wires: wires.filter((wire) => wire.start && indexOf(wire) === index),
        spent: wires.filter((wire) => lastUse.get(wire) === index),
      }));
  }
}

/** The bytes that a job holds for each tile, from one pass or frame to the next. */
export function heldBytes(stages: readonly Stage[]): number {
  let bytes = 0;
  for (const { perTile, wires, spent } of stages) {
    if (!perTile) continue;
    for (const wire of wires) bytes += spent.includes(wire) ? 0 : (wire.bytes ?? 0);
    // Delays of one wire share its values.
    const longest = new Map<Wire, number>();
    for (const {
      inputs: [input],
      remembers = 0,
    } of wires)
      longest.set(input, Math.max(remembers, longest.get(input) ?? 0));
    for (const remembered of longest.values()) bytes += remembered;
  }
  return bytes;
}
