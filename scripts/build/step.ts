import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { announce } from "../../server/toolchain/announce.ts";
import { withLock } from "../../server/toolchain/lock.ts";
import { fingerprint } from "./fingerprint.ts";

export interface BuildStep {
  /** What the user is told is being built. */
  label: string;
  /** Files, folders or globs that the step reads. */
  inputs: readonly string[];
  /** Folders that belong to this step alone. They are removed before it runs. */
  outputs: readonly string[];
  run(): Promise<void>;
}

/** Runs a step unless its inputs and outputs are just as its last successful run left them. */
export async function runIfStale(root: string, name: string, step: BuildStep): Promise<void> {
  const stamps = join(root, "node_modules", ".cache", "veilcast");
  const stampFile = join(stamps, `${name}.stamp`);
  // One lock for all steps, since each reads what the one before it writes.
  await withLock(join(stamps, "build"), "the build", async (lost) => {
    // Taken before the run, so that a file edited meanwhile is built next time.
    const inputs = await fingerprint(root, step.inputs);
    const stamp = async (): Promise<string> => `${inputs} ${await fingerprint(root, step.outputs)}`;
    if (existsSync(stampFile) && (await readFile(stampFile, "utf8")) === (await stamp())) return;

    announce(`building ${step.label}`);
    for (const path of [stampFile, ...step.outputs.map((output) => join(root, output))]) {
      await rm(path, { recursive: true, force: true });
    }
    await step.run();
    lost.throwIfAborted();
    await writeFile(stampFile, await stamp());
  });
}
