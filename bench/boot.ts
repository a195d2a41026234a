import { nativePaths } from "../server/engines/rust/kind.ts";
import { FULL, replies, sustainedMs } from "./boot-lane.ts";
import { maskProfile } from "./mask-profile.ts";
import { stockBootstrap } from "./peers/openfhe.ts";
import { table, targets } from "./report.ts";

const PIPELINES = ["identity", "invert", "blur", "sharpen", "edges", "motion"];

/** The boot lane on each CPU engine, from `process` to the decrypted frame, beside EvalBootstrap. */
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

  const [path] = await nativePaths();
  const engines = [];
  for (const [name, cores] of [
    ["openfhe", 1],
    ["native", 1],
    ["native", 2],
  ] as const) {
    const label = `${name === "native" ? `native (${path})` : name}, ${cores} core${cores > 1 ? "s" : ""}`;
    const { rows, workerBytes } = await replies(name, cores, PIPELINES);
    table(
      [label, "Prepare, ms", "Reply from the bank, ms", "Bytes a pixel up", "Down"],
      rows.map((row) => Object.values(row)),
    );
    engines.push({ label, workerBytes, ...rows[0], sustainedMs: await sustainedMs(name, cores) });
  }
  table(
    ["identity", "Sustained, ms a ciphertext", "Over EvalBootstrap's rate", "Worker's peak, GB"],
    engines.map((it) => [it.label, it.sustainedMs, stockMs / it.sustainedMs, it.workerBytes / 1e9]),
  );
  const keyBytes = await maskProfile();

  const [openfhe, native, both] = engines;
  targets([
    ["identity, bytes a pixel up", openfhe.up, "at most", 1.55],
    ["identity, bytes a pixel down", openfhe.down, "at most", 3.6],
    ["Keys, MB", keyBytes / 1e6, "at most", 100],
    ["openfhe: a worker's peak memory, GB", openfhe.workerBytes / 1e9, "at most", 2],
    ["openfhe: reply, times sooner than EvalBootstrap", stockMs / openfhe.replyMs, "at least", 10],
    ["openfhe: rate, over EvalBootstrap's", stockMs / openfhe.sustainedMs, "at least", 1.25],
    [
      `native (${path}): rate, over EvalBootstrap's`,
      stockMs / native.sustainedMs,
      "at least",
      path === "ifma" ? 10 : 4,
    ],
    [
      "native: reply on one core, times sooner than openfhe's",
      openfhe.replyMs / native.replyMs,
      "at least",
      10,
    ],
    ["native: reply on two cores, likewise", openfhe.replyMs / both.replyMs, "at least", 10],
    ["native: two cores' rate, over one's", native.sustainedMs / both.sustainedMs, "at least", 1.8],
  ]);
}
