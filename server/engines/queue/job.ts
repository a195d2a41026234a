/** What servers and workers say to each other. */
import { decode, encode } from "@msgpack/msgpack";
import { type Operation, type Program, packable } from "../../planner/program.ts";
import { aligned, type PresetName } from "../../scheme.ts";
import { Urgency } from "../engine.ts";
import type { Bundle } from "./store.ts";

export interface JobData {
  preset: PresetName;
  program: Bundle;
  keys: Bundle;
  /** Each is a bundle's name and one of its parts. */
  inputs: [string, number][];
  /** The name for the outputs. */
  outputs: string;
}

export interface Success {
  outputs: Bundle;
  ms: number;
}

/** A failure is the engine's last word. A job that fails in any other way is worth sending again. */
export type JobResult = Success | { failure: string };

/** On a job's own channel. Any of it can be missed, at the cost of time alone. */
export interface JobNews {
  /** From the worker. */
  done?: number;
  ended?: true;
  /** From the server. */
  urgency?: Urgency;
  cancelled?: true;
}

/** Each worker says this on `PRESENCE` every `BEAT_MS`. */
export interface Presence {
  id: string;
  engine: string;
  lanes: number;
}

export const PRESENCE = "workers";
export const BEAT_MS = 1000;

/** How often a job may outlive its worker. */
export const MOST_STALLS = 2;

export const URGENCIES = Object.values(Urgency);

/**
 * Engines differ in how they store a ciphertext, so each has queues of its own. It has one for each
 * urgency: BullMQ's priorities order only the jobs that wait, and a reply must pass a running mask.
 */
export function queueName(engine: string, urgency: Urgency): string {
  return `${engine}-${Object.keys(Urgency)[URGENCIES.indexOf(urgency)]}`;
}

export function programParts({ operations }: Program): Uint8Array[] {
  return operations.map((operation) => encode(packable(operation)));
}

export function programFrom(parts: readonly Uint8Array[]): Program {
  const operations = parts.map((part) => {
    const { values, ...rest } = decode(part) as { values?: Uint8Array };
    return (values ? { ...rest, values: new Float64Array(aligned(values)) } : rest) as Operation;
  });
  return { operations };
}
