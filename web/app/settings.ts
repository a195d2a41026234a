import type { Job, Lane } from "veilcast";
import type { Size } from "./frames/crop.ts";

export const DEFAULT_PIPELINE = "edges";

/** With a one-pixel halo, two strips of 128 slots: one full ciphertext, and the fewest rotations. */
export const DEFAULT_SIZE: Size = { width: 252, height: 124 };

export const FRAME_SIZES: Size[] = [
  { width: 126, height: 62 },
  DEFAULT_SIZE,
  { width: 378, height: 186 },
  { width: 504, height: 248 },
];

const LANES: Lane[] = ["boot"];
const SOURCES = ["sample", "camera"] as const;

export interface Start {
  source: (typeof SOURCES)[number];
  job: Job;
  /** A sentence for each parameter that had to be ignored. */
  complaints: string[];
}

/** Reads `?source=…&pipeline=…&lane=…`. Only the server can tell whether the pipeline exists. */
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
  const pipeline = query.get("pipeline") || DEFAULT_PIPELINE;
  return {
    source,
    job: { pipeline, ...DEFAULT_SIZE, channels: 1, ...(lane && { lane }) },
    complaints,
  };
}
