import { ok, strictEqual } from "node:assert";
import { EventEmitter, once } from "node:events";
import { startEngine } from "../server/engines/index.ts";
import type { EngineName } from "../server/engines/offered.ts";
import { createServer } from "../server/index.ts";
import { loadScheme } from "../server/scheme.ts";
import { connect, type ProcessedFrame } from "../web/sdk/index.ts";
import { picture } from "./pictures.ts";
import { applyPlain, plainFilters, worstError } from "./plain-filters.ts";
import { peakBytes } from "./served.ts";
import { elapsedMs, median } from "./timing.ts";

/** The frames that fill one ciphertext, without a halo and with one. */
export const FULL = { width: 256, height: 128 };
const WITH_HALO = { width: 252, height: 124 };

export interface Reply {
  pipeline: string;
  prepareMs: number;
  /** From `process` to the decrypted frame, with a mask in the bank. */
  replyMs: number;
  up: number;
  down: number;
}

/** One ciphertext of each pipeline, and the most memory that a worker held. */
export async function replies(
  name: EngineName,
  cores: number,
  pipelines: readonly string[],
): Promise<{ rows: Reply[]; workerBytes: number }> {
  const engine = await startEngine(name, await loadScheme(), cores);
  const app = await createServer({ engine: () => engine });
  const bank = new EventEmitter();
  let banked = 0;
  const veil = await connect(await app.listen({ port: 0, host: "127.0.0.1" }), {
    pipeline: "identity",
    lane: "boot",
    ...FULL,
    onBank({ ready }) {
      banked = ready;
      bank.emit("change");
    },
  });

  const [rows, count] = [[] as Reply[], name === "openfhe" ? 3 : 7];
  for (const pipeline of pipelines) {
    const size = ["identity", "invert", "motion"].includes(pipeline) ? FULL : WITH_HALO;
    const frame = picture("scene", size.width, size.height);
    await veil.configure({ pipeline, lane: "boot", ...size });
    strictEqual(veil.info.lane, "boot");
    // The opening frame also loads the plan into the worker.
    let out: ProcessedFrame = await veil.process(frame);
    while (banked < count) await once(bank, "change");
    const times = [];
    while (times.length < count)
      times.push(await elapsedMs(async () => (out = await veil.process(frame))));
    ok(worstError(out.data, applyPlain(plainFilters[pipeline], frame)) <= 1);
    const { pixels, bytesUp, bytesDown, prepareMs } = out.stats;
    const [up, down] = [bytesUp / pixels, bytesDown / pixels];
    rows.push({ pipeline, prepareMs, replyMs: median(times), up, down });
  }
  const workerBytes = await peakBytes(engine.pids[0]);
  await veil.close();
  await app.close();
  return { rows, workerBytes };
}

/** The time a ciphertext of `identity` with no mask made ahead, once the engine has its keys. */
export async function sustainedMs(engine: EngineName, cores: number): Promise<number> {
  const app = await createServer({ engine, workers: cores, prepareAhead: false });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });
  const veil = await connect(url, { pipeline: "identity", lane: "boot", ...FULL });
  strictEqual(veil.info.lane, "boot");
  const [frame, count] = [picture("noise", FULL.width, FULL.height), engine === "openfhe" ? 6 : 24];
  await veil.process(frame);
  const ms = await elapsedMs(async () => {
    for await (const out of veil.stream(Array(count).fill(frame)))
      ok(Buffer.compare(out.data, frame.data) === 0);
  });
  await veil.close();
  await app.close();
  return ms / count;
}
