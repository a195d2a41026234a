import { ok, strictEqual } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { gpuAdapter } from "../server/engines/rust/kind.ts";
import { connect, type Frame, type Veil } from "../web/sdk/index.ts";
import { picture } from "./pictures.ts";
import { applyBuiltIn, worstError } from "./plain-filters.ts";
import { table, targets } from "./report.ts";
import { serve } from "./served.ts";
import { elapsedMs, median } from "./timing.ts";

const CASES: [pipeline: string, width: number, height: number, channels: number][] = [
  ["edges", 160, 120, 1],
  ["identity", 256, 128, 1],
  ["identity", 640, 480, 1],
  ["edges", 640, 480, 1],
  ["sharpen", 640, 480, 3],
  ["edges", 1920, 1080, 1],
];
/** Forty times what the bank holds, so that its masks hardly count. */
const CIPHERTEXTS = 640;
const CAMERA = { rate: 30, frames: 300 };

/** The boot lane on the `gpu` engine, with the server in another process. Every frame is checked. */
export async function realtime(): Promise<void> {
  const adapter = await gpuAdapter();
  if (!adapter || adapter.kind === "software") {
    console.log("\nSkipped: this machine has no GPU that the gpu engine can use.");
    return;
  }
  const server = await serve("--engine", "gpu");
  const veil = await connect(server.url, { pipeline: "identity", width: 1, height: 1 });
  const start = async ([pipeline, width, height, channels]: (typeof CASES)[0]) => {
    await veil.configure({ pipeline, width, height, channels, lane: "boot" });
    strictEqual(veil.info.engine, "gpu");
    const frame = picture("scene", width, height, channels);
    await veil.process(frame);
    return { frame, wanted: applyBuiltIn(pipeline, frame, []) };
  };

  const rows = [];
  for (const each of CASES) {
    const { frame, wanted } = await start(each);
    const { ciphertexts } = veil.info;
    const count = Math.ceil(CIPHERTEXTS / ciphertexts);
    const results: Uint8Array[] = [];
    const ms = await elapsedMs(async () => {
      for await (const { data } of veil.stream(Array(count).fill(frame))) results.push(data);
    });
    ok(results.length === count && results.every((data) => worstError(data, wanted) <= 1));
    rows.push({
      name: `${each[0]}, ${each.slice(1).join("×")}`,
      frames: (1000 * count) / ms,
      ciphertexts: (1000 * count * ciphertexts) / ms,
      values: (count * frame.data.length) / ms / 1000,
    });
  }
  const { frame, wanted } = await start(CASES[0]);
  const delays = await cameraDelays(veil, frame, wanted);
  await veil.close();
  await server.stop();

  table(
    [adapter.name, "Frames a second", "Ciphertexts a second", "Million samples a second"],
    rows.map((row) => Object.values(row)),
  );
  table(
    [`${rows[0].name} at ${CAMERA.rate} a second`, "Median", `Worst of ${CAMERA.frames}`],
    [["There and back, ms", median(delays), Math.max(...delays)]],
  );
  targets([
    ["edges on 160×120, frames a second", rows[0].frames, "at least", 30],
    ["identity on grey VGA, million samples a second", rows[2].values, "at least", 4.2],
  ]);
}

/** Each frame's delay from the moment that a camera would have taken it. */
function cameraDelays(veil: Veil, frame: Frame, wanted: Float64Array): Promise<number[]> {
  const start = performance.now();
  return Promise.all(
    Array.from({ length: CAMERA.frames }, async (_, index) => {
      const taken = (1000 * index) / CAMERA.rate;
      await sleep(taken);
      const { data } = await veil.process(frame);
      const delay = performance.now() - start - taken;
      ok(worstError(data, wanted) <= 1);
      return delay;
    }),
  );
}
