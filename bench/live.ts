import { ok, strictEqual } from "node:assert";
import { connect, type Frame, type Veil } from "../web/sdk/index.ts";
import { picture } from "./pictures.ts";
import { applyBuiltIn, worstError } from "./plain-filters.ts";
import { table, targets } from "./report.ts";
import { peakBytes, resetPeak, serve } from "./served.ts";
import { elapsedMs, median } from "./timing.ts";

const CASES: [pipeline: string, width: number, height: number, channels: number][] = [
  ["blur", 640, 480, 1],
  ["identity", 640, 480, 1],
  ["sharpen", 640, 480, 1],
  ["background", 640, 480, 1],
  ["gray", 640, 480, 3],
  ["blur", 160, 120, 1],
  ["blur", 640, 480, 3],
  ["blur", 1920, 1080, 1],
];
/** The samples in a short run: two hundred grey VGA frames. */
const RUN_SAMPLES = 200 * 640 * 480;

/** The live lane from `process` to the decrypted frame, with the server in another process. */
export async function live(): Promise<void> {
  const server = await serve();
  const veil = await connect(server.url, { pipeline: "identity", width: 1, height: 1 });
  const start = async ([pipeline, width, height, channels]: (typeof CASES)[0]): Promise<Frame> => {
    await veil.configure({ pipeline, width, height, channels });
    strictEqual(veil.info.lane, "live");
    return picture("scene", width, height, channels);
  };

  const runs = [];
  const vga = await start(CASES[0]);
  await streamMs(veil, vga, 400);
  for (const count of [200, 2000]) {
    const pids = [process.pid, server.pid];
    await Promise.all(pids.map(resetPeak));
    const ms = await streamMs(veil, vga, count);
    const [client, served] = await Promise.all(pids.map(peakBytes));
    runs.push({ count, ms, client: client / 1e6, server: served / 1e6 });
  }

  const rows = [];
  for (const each of CASES) {
    const frame = await start(each);
    const count = Math.min(1000, Math.ceil(RUN_SAMPLES / frame.data.length));
    const { data, stats } = await veil.process(frame);
    ok(worstError(data, applyBuiltIn(each[0], frame, [])) <= 1);
    const rate = (1000 * count) / (await streamMs(veil, frame, count));
    const delays = [];
    while (delays.length < 25) delays.push(await elapsedMs(() => veil.process(frame)));
    rows.push({
      name: `${each[0]}, ${each.slice(1).join("×")}`,
      rate,
      delay: median(delays),
      worst: Math.max(...delays),
      up: stats.bytesUp / stats.pixels,
      down: stats.bytesDown / stats.pixels,
    });
  }
  await veil.close();
  await server.stop();

  table(
    ["Live lane", "Frames a second", "One frame, ms", "Worst of 25", "Bytes a sample up", "Down"],
    rows.map((row) => Object.values(row)),
  );
  table(
    ["Frames of blur", "Time, ms", "Client's peak, MB", "Server's peak, MB"],
    runs.map((run) => Object.values(run)),
  );
  const [[blur], [short, long]] = [rows, runs];
  targets([
    ["blur on grey VGA, frames a second", blur.rate, "at least", 30],
    ["One frame there and back, ms", blur.worst, "at most", 100],
    ["Bytes a pixel up", blur.up, "at most", 2],
    ["Ten times the frames: time", long.ms / short.ms, "at most", 11],
    ["Ten times the frames: client's memory", long.client / short.client, "at most", 1.1],
    ["Ten times the frames: server's memory", long.server / short.server, "at most", 1.1],
  ]);
}

function streamMs(veil: Veil, frame: Frame, count: number): Promise<number> {
  return elapsedMs(async () => {
    for await (const _ of veil.stream(Array(count).fill(frame)));
  });
}
