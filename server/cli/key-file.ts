import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { link, open, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { SecretKey } from "../../web/sdk/core.ts";
import { failure } from "./errors.ts";

/** Far more than a key, and enough to tell what else a file is not. */
const MOST_BYTES = 1024;

/** `veilcast keygen`: the file appears whole, for its owner alone, and never in another's place. */
export async function keygen(path: string): Promise<void> {
  const key = await SecretKey.generate();
  const temporary = join(dirname(path), `.veilcast-${randomUUID()}.tmp`);
  try {
    await writeFile(temporary, key.toBytes(), { flag: "wx", mode: 0o600, flush: true });
    // Unlike a rename, a link fails if the name is taken.
    await link(temporary, path);
    const folder = await open(dirname(path));
    await folder.sync().finally(() => folder.close());
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === "EEXIST";
    failure(`cannot write ${path}`)(isTaken ? "it exists, and a key is never overwritten" : error);
  } finally {
    await rm(temporary, { force: true }).catch(() => {});
  }
  console.log(`Wrote ${path}. Its fingerprint is ${(await key.publicKey()).fingerprint}`);
}

export function readKey(path: string): Promise<SecretKey> {
  return buffer(createReadStream(path, { end: MOST_BYTES }))
    .then((bytes) => SecretKey.fromBytes(bytes).finally(() => bytes.fill(0)))
    .catch(failure(`cannot read ${path}`));
}
