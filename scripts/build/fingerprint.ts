import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";

/** Tests and their helpers, which are never built. */
export const TEST_FILES = ["**/*.test.ts", "**/testing/**", "**/tests/**"];

/** Written by running the code, not by building or editing it. */
const BY_PRODUCTS = ["**/__pycache__/**", "**/node_modules/**"];

/** A hash of the names and contents of the files under `root` that match `patterns`. */
export async function fingerprint(root: string, patterns: readonly string[]): Promise<string> {
  const ignore = [...TEST_FILES, ...BY_PRODUCTS];
  const files = await glob([...patterns], { cwd: root, dot: true, ignore });
  const hash = createHash("sha256");
  for (const file of files.sort()) {
    const contents = await readFile(join(root, file));
    hash.update(`${file}\0${contents.length}\0`).update(contents);
  }
  return hash.digest("hex");
}
