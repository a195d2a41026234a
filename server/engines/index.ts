import { availableParallelism } from "node:os";
import { maskPlan } from "../planner/mask.ts";
import type { Scheme } from "../scheme.ts";
import { openfheCommand } from "./openfhe/command.ts";
import { WorkerPool } from "./pool.ts";

export const engineNames = ["openfhe"] as const;
export type EngineName = (typeof engineNames)[number];

/** Starts one worker a core, unless told how many. */
export async function startEngine(
  name: EngineName,
  scheme: Scheme,
  workers = availableParallelism(),
): Promise<WorkerPool> {
  return new WorkerPool({
    name,
    scheme,
    workers,
    command: await openfheCommand(),
    preload: maskPlan(scheme).program,
  });
}
