import type { Redis } from "ioredis";

/** All bytes leave Valkey this long after their last use, whatever becomes of their owner. */
export const EXPIRY_MS = 600_000;
/** Valkey takes no value over 512 MB, and serves nobody else during a command. */
const PARTS_AT_ONCE = 16;

/** Byte arrays under one name. */
export interface Bundle {
  name: string;
  parts: number;
  bytes: number;
}

/** The bytes that go with jobs, since a BullMQ job's data is JSON. A bundle is a Valkey hash. */
export class Store {
  readonly #redis: Redis;
  readonly #prefix: string;

  constructor(redis: Redis, prefix: string) {
    this.#redis = redis;
    this.#prefix = `${prefix}:bytes:`;
  }

  async put(name: string, parts: readonly Uint8Array[]): Promise<Bundle> {
    const key = this.#prefix + name;
    for (const group of groupsOf(parts.length)) {
      // ioredis would send any other array as text.
      const fields = group.flatMap((at) => [at, bufferOf(parts[at])]);
      const results = await this.#redis
        .multi()
        .hset(key, ...fields)
        .pexpire(key, EXPIRY_MS)
        .exec()
        // A refusal, such as for want of memory, hides behind the transaction's own error.
        .catch((error) => Promise.reject(error.previousErrors?.[0] ?? error));
      for (const [error] of results ?? []) if (error) throw error;
    }
    return bundleOf(name, parts);
  }

  /** Says whether it is all there, and puts off its expiry. */
  async renew({ name, parts }: Bundle): Promise<boolean> {
    const key = this.#prefix + name;
    const [, held] = await Promise.all([
      this.#redis.pexpire(key, EXPIRY_MS),
      this.#redis.hlen(key),
    ]);
    return held === parts;
  }

  async get({ name, parts }: Bundle): Promise<Uint8Array[]> {
    const all: Uint8Array[] = [];
    for (const group of groupsOf(parts))
      all.push(...(await Promise.all(group.map((at) => this.part(name, at)))));
    return all;
  }

  async part(name: string, at: number): Promise<Uint8Array> {
    const part = await this.#redis.hgetBuffer(this.#prefix + name, String(at));
    if (!part) throw new Error("Valkey no longer has the job's bytes");
    return part;
  }

  /** If this fails, they expire. */
  drop(name: string): void {
    this.#redis.unlink(this.#prefix + name).catch(() => {});
  }
}

/** The bundle that is named by the hash of these parts. The work is off the main thread. */
export async function byHash(parts: readonly Uint8Array[]): Promise<Bundle> {
  const digest = async (bytes: Uint8Array): Promise<Buffer> =>
    Buffer.from(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
  const digests: Buffer[] = [];
  for (const group of groupsOf(parts.length))
    digests.push(...(await Promise.all(group.map((at) => digest(parts[at])))));
  return bundleOf((await digest(Buffer.concat(digests))).toString("hex"), parts);
}

function bundleOf(name: string, parts: readonly Uint8Array[]): Bundle {
  return { name, parts: parts.length, bytes: parts.reduce((sum, { length }) => sum + length, 0) };
}

function bufferOf({ buffer, byteOffset, byteLength }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

function* groupsOf(count: number): Generator<number[]> {
  for (let start = 0; start < count; start += PARTS_AT_ONCE)
    yield Array.from({ length: Math.min(PARTS_AT_ONCE, count - start) }, (_, at) => start + at);
}
