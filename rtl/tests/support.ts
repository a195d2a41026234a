import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { Refusal } from "../driver/chip.ts";
import { COVERAGE_FOLDER, coverageWanted } from "../sim/coverage.ts";
import { nativeModel } from "../sim/native.ts";
import { Trial } from "../sim/trial.ts";

/** Between them, both presets, both word sizes, shared and separate units, and 2 and 3 buffers. */
export const MAIN_BUILDS = ["video-duplex", "deep"];

const models = new Map();

/** A design just out of reset. A main build's coverage is kept when the test ends. */
export async function openTrial(name, seed = 1, busSeed = seed) {
  const coverage = MAIN_BUILDS.includes(name) ? coverageWanted() : "none";
  if (!models.has(name)) models.set(name, await nativeModel(name, coverage));
  // A simulation holds the thread, and Vitest gives up on a message left unanswered for a minute.
  await setTimeout(coverage === "toggle" ? 1000 : 10);
  const model = models.get(name);
  const trial = await Trial.open(model, name, seed, busSeed);
  const { chip } = trial;
  onTestFinished(() => {
    mkdirSync(COVERAGE_FOLDER, { recursive: true });
    if (coverage !== "none")
      model.cover(chip.bus.handle, join(COVERAGE_FOLDER, `${randomUUID()}.dat`));
    trial.close();
  });
  return { trial, chip, ...chip.build, state: () => model.state(chip.bus.handle) };
}

/** The name of the error with which `action` is refused, or `NONE`. */
export function refusalOf(action) {
  try {
    action();
    return "NONE";
  } catch (error) {
    if (error instanceof Refusal) return error.reason;
    throw error;
  }
}

/** Loads, starts and feeds a job, and leaves it running. */
export function begin(trial, job) {
  const plan = trial.plan(job);
  plan.load();
  trial.chip.start(plan.transfer);
  trial.chip.feed(plan.transfer);
  return plan;
}
