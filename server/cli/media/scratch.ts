import { mkdtempSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";

/** A folder that only its owner can read, and that does not outlast the process. */
export interface Scratch {
  pathOf(name: string): string;
  remove(): void;
}

export function createScratch(parent: string): Scratch {
  const folder = mkdtempSync(resolve(parent, ".veilcast-"));
  function remove(): void {
    rmSync(folder, { recursive: true, force: true });
    process.off("exit", remove);
  }
  process.once("exit", remove);
  return { pathOf: (name) => join(folder, name), remove };
}
