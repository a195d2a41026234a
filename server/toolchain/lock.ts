import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import lockfile from "proper-lockfile";
import { announce } from "./announce.ts";

/** A killed holder's lock is taken over after this long. A live holder keeps its lock fresh. */
const STALE_MS = 20_000;
const RETRY_MS = 200;

/**
 * Runs `work` while no other process holds the lock on `path`, which need not exist.
 * `lost` aborts if the lock is taken over, as it can be after the machine sleeps.
 */
export async function withLock<T>(
  path: string,
  label: string,
  work: (lost: AbortSignal) => Promise<T>,
): Promise<T> {
  const lost = new AbortController();
  const release = await acquire(path, label, (cause) =>
    lost.abort(new Error(`Lost the lock on ${label}. Run the command again.`, { cause })),
  );
  try {
    return await work(lost.signal);
  } finally {
    if (!lost.signal.aborted) await release();
  }
}

async function acquire(
  path: string,
  label: string,
  onCompromised: (error: Error) => void,
): Promise<() => Promise<void>> {
  await mkdir(dirname(path), { recursive: true });
  // The library's own retries would also wait forever on errors such as a read-only folder.
  for (let attempt = 0; ; attempt++) {
    try {
      return await lockfile.lock(path, { realpath: false, stale: STALE_MS, onCompromised });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      if (attempt === 0) announce(`waiting for another command to finish with ${label}`);
      await sleep(RETRY_MS);
    }
  }
}
