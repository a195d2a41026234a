import { ok, strictEqual } from "node:assert";
import { EventEmitter, once } from "node:events";
import { startEngine } from "../server/engines/index.ts";
import { createServer } from "../server/index.ts";
import { loadScheme } from "../server/scheme.ts";
import { connect, type ProcessedFrame } from "../web/sdk/index.ts";
import { stockBootstrap } from "./peers/openfhe.ts";
import { picture } from "./pictures.ts";
import { applyPlain, plainFilters, worstError } from "./plain-filters.ts";
import { table, targets } from "./report.ts";
import { peakBytes } from "./served.ts";
import { elapsedMs, median } from "./timing.ts";

/** The frames that fill one ciphertext, without a halo and with one. */
const FULL = { width: 256, height: 128 };
const WITH_HALO = { width: 252, height: 124 };
const REPLIES = 3;
const SUSTAINED = 6;

/** The boot lane on one OpenFHE worker, from `process` to the decrypted frame, beside EvalBootstrap. */
export async function boot(): Promise<void> {
  const stock = await stockBootstrap();
  const stockMs = (stock.ms * FULL.width * FULL.height) / stock.values;
  table(
    [
      "OpenFHE EvalBootstrap",
      "ms for 32,768 values",
      "Levels free",
      "Bits exact",
      "Peak memory, GB",
    ],
    [["N = 2^16, complex slots", stockMs, stock.freeLevels, stock.bits, stock.peakBytes / 1e9]],
  );

  const engine = await startEngine("openfhe", await loadScheme(), 1);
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

  const rows = [];
  for (const pipeline of ["identity", "invert", "blur", "sharpen", "edges", "motion"]) {
    const size = ["identity", "invert", "motion"].includes(pipeline) ? FULL : WITH_HALO;
    const frame = picture("scene", size.width, size.height);
    await veil.configure({ pipeline, lane: "boot", ...size });
    strictEqual(veil.info.lane, "boot");
    // The opening frame also loads the plan into the worker.
    let out: ProcessedFrame = await veil.process(frame);
    while (banked < REPLIES) await once(bank, "change");
    const replies = [];
    while (replies.length < REPLIES)
      replies.push(await elapsedMs(async () => (out = await veil.process(frame))));
    ok(worstError(out.data, applyPlain(plainFilters[pipeline], frame)) <= 1);
    const { pixels, bytesUp, bytesDown, prepareMs } = out.stats;
    rows.push({
      pipeline,
      prepareMs,
      replyMs: median(replies),
      up: bytesUp / pixels,
      down: bytesDown / pixels,
    });
  }
  table(
    ["Pipeline", "Prepare, ms", "Reply from the bank, ms", "Bytes a pixel up", "Down"],
    rows.map((row) => Object.values(row)),
  );
  const workerBytes = await peakBytes(engine.pids[0]);
  await veil.close();
  await app.close();

  const [identity] = rows;
  targets([
    ["identity, bytes a pixel up", identity.up, "at most", 1.55],
    ["identity, bytes a pixel down", identity.down, "at most", 3.6],
    ["A worker's peak memory, GB", workerBytes / 1e9, "at most", 2],
    [
      "Reply from the bank, times sooner than EvalBootstrap",
      stockMs / identity.replyMs,
      "at least",
      10,
    ],
    [
      "Sustained rate on one core, over EvalBootstrap's",
      stockMs / (await sustainedMs()),
      "at least",
      1,
    ],
  ]);
}

/** The time a ciphertext with no mask made ahead, once the worker has its keys. */
async function sustainedMs(): Promise<number> {
  const app = await createServer({ workers: 1, prepareAhead: false });
  const url = await app.listen({ port: 0, host: "127.0.0.1" });
  const veil = await connect(url, { pipeline: "identity", lane: "boot", ...FULL });
  strictEqual(veil.info.lane, "boot");
  const frame = picture("noise", FULL.width, FULL.height);
  await veil.process(frame);
  const ms = await elapsedMs(async () => {
    for await (const out of veil.stream(Array(SUSTAINED).fill(frame)))
      ok(Buffer.compare(out.data, frame.data) === 0);
  });
  await veil.close();
  await app.close();
  return ms / SUSTAINED;
}
