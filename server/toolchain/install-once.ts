import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { announce } from "./announce.ts";
import { cacheFolder } from "./cache.ts";
import { withLock } from "./lock.ts";

export interface Tool {
  /** Starts the name of the tool's folder. */
  name: string;
  /** What the user is told is being installed. */
  label: string;
  /** Everything that decides the folder's contents. Other pins get another folder. */
  pins: readonly string[];
  /** Fills an empty folder. */
  install(folder: string): Promise<unknown>;
}

/** Gives the tool's folder in the cache, installing the tool unless an earlier install finished. */
export async function installOnce(tool: Tool): Promise<string> {
  const pins = `${tool.pins.join("\n")}\n`;
  const digest = createHash("sha256").update(pins).digest("hex").slice(0, 10);
  const folder = join(cacheFolder(), `${tool.name}-${digest}`);
  // Environments record their own path, so they cannot be made elsewhere and renamed into place.
  // A receipt, written last, tells a finished install from an interrupted one.
  const receipt = join(folder, ".installed");
  if (existsSync(receipt)) return folder;

  await withLock(folder, tool.label, async (lost) => {
    if (existsSync(receipt)) return;
    announce(`installing ${tool.label} into ${folder}`);
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    try {
      await tool.install(folder);
    } catch (cause) {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`Could not install ${tool.label}: ${reason}`, { cause });
    }
    lost.throwIfAborted();
    await writeFile(receipt, pins);
  });
  return folder;
}
