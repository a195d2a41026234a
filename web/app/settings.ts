import type { Job, Lane } from "veilcast";
import type { Size } from "./frames/crop.ts";

export const DEFAULT_PIPELINE = "edges";

/** In grey, with a one-pixel halo, this fills one ciphertext. */
export const DEFAULT_SIZE: Size = { width: 222, height: 142 };

export const FRAME_SIZES: Size[] = [
  { width: 126, height: 80 },
  DEFAULT_SIZE,
  { width: 312, height: 200 },
  { width: 444, height: 284 },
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
