import type { Backend, ConnectOptions, Lane } from "veilcast";

export interface Size {
  width: number;
  height: number;
}

export interface Shape extends Size {
  channels: number;
}

/** What the user has chosen. */
export interface Settings {
  pipeline: string;
  /** Without one, the server picks the live lane if the pipeline can run on it. */
  lane?: Lane;
  clientAided?: boolean;
  /** It holds for a whole connection. Without one, the SDK chooses. */
  backend?: Backend;
  /** Likewise. Without one, the server chooses. */
  engine?: string;
  /** A shape for each lane, since a frame that takes one a moment takes the other a minute. */
  shapes: Record<Lane, Shape>;
}

/** Linear, so it runs before there are any keys, and its effect is plain to see. */
export const DEFAULT_PIPELINE = "invert";

/** With a one-pixel halo, two strips of 128 slots: one full ciphertext, and the fewest rotations. */
export const DEFAULT_SIZE: Size = { width: 252, height: 124 };

export const FRAME_SIZES: Size[] = [
  { width: 126, height: 62 },
  DEFAULT_SIZE,
  { width: 378, height: 186 },
  { width: 504, height: 248 },
  { width: 640, height: 480 },
];

export const LANES: Lane[] = ["live", "boot"];
export const BACKENDS: Backend[] = ["auto", "wasm", "webgpu", "rtl"];
const SOURCES = ["sample", "camera"] as const;

export interface Start {
  source: (typeof SOURCES)[number];
  settings: Settings;
  /** A sentence for each parameter that had to be ignored. */
  complaints: string[];
}

/** Reads `?source=…&pipeline=…&lane=…&backend=…&engine=…`. Only the server knows its pipelines and engines. */
export function readStart(search: string): Start {
  const query = new URLSearchParams(search);
  const complaints: string[] = [];

  function oneOf<T extends string>(name: string, choices: readonly T[]): T | undefined {
    const value = query.get(name);
    const choice = choices.find((candidate) => candidate === value);
    if (value && !choice) complaints.push(`The ${name} must be ${choices.join(" or ")}.`);
    return choice;
  }

  const source = oneOf("source", SOURCES) ?? "sample";
  const lane = oneOf("lane", LANES);
  const backend = oneOf("backend", BACKENDS);
  const pipeline = query.get("pipeline") || DEFAULT_PIPELINE;
  const engine = query.get("engine") || undefined;
  const shapes = { live: { ...DEFAULT_SIZE, channels: 3 }, boot: { ...DEFAULT_SIZE, channels: 1 } };
  return { source, settings: { pipeline, lane, backend, engine, shapes }, complaints };
}

/** The job to ask for, with frames shaped for the lane that it is expected to run on. */
export function jobFor({ shapes, ...choices }: Settings, expected: Lane): ConnectOptions {
  return { ...choices, ...shapes[expected] };
}
