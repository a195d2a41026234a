import { randomUUID } from "node:crypto";
import { appendFileSync, constants, rmSync, type Stats, statSync } from "node:fs";
import { access, open, realpath, rename } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import type { Destination } from "./types.ts";

/** A file that appears at its path whole, or not at all. */
export async function createAtomicFile(path: string): Promise<Destination> {
  if (path.endsWith(sep)) throw new Error("it names a folder");
  // Replacing a file acts as writing to it would: it follows links, and heeds and keeps permissions.
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing) await checkReplaceable(path, existing);
  const target = existing ? await realpath(path) : path;
  const mode = existing && existing.mode & 0o777;

  // Beside the target, because a rename is atomic only within one file system.
  const temporary = join(dirname(target), `.veilcast-${randomUUID()}.tmp`);
  const file = await open(temporary, "wx", mode);
  const removeTemporary = () => rmSync(temporary, { force: true });
  process.once("exit", removeTemporary);
  return {
    folder: dirname(target),
    append: (bytes) => appendFileSync(file.fd, bytes),
    async commit() {
      if (mode !== undefined) await file.chmod(mode);
      await file.sync();
      await file.close();
      await rename(temporary, target);
    },
    async close() {
      await file.close();
      removeTemporary();
      process.off("exit", removeTemporary);
    },
  };
}

async function checkReplaceable(path: string, stats: Stats): Promise<void> {
  if (!stats.isFile()) throw new Error("it is not a regular file");
  await access(path, constants.W_OK);
}
