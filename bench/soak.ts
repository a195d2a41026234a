import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "../web/sdk/index.ts";
import { picture } from "./pictures.ts";
import { applyBuiltIn, worstError } from "./plain-filters.ts";
import { table, targets } from "./report.ts";
import { residentBytes, serve } from "./served.ts";
import { median } from "./timing.ts";

const [CLIENTS, RATE, MINUTES] = [50, 5, 10];
const JOB = { pipeline: "blur", width: 160, height: 120, reconnectMs: 0 };
const PICTURES = 61;

/** Fifty live-lane clients on one server for ten minutes, with every frame checked. */
export async function soak(): Promise<void> {
  const server = await serve();
  const cases = Array.from({ length: PICTURES }, (_, seed) => {
    const frame = picture("noise", JOB.width, JOB.height, 1, seed + 1);
    return { frame, wanted: applyBuiltIn(JOB.pipeline, frame) };
  });
  const veils = await Promise.all(Array.from({ length: CLIENTS }, () => connect(server.url, JOB)));
  const minutes = Array.from({ length: MINUTES }, () => ({
    delays: [] as number[],
    memory: [] as number[],
  }));
  let wrong = 0;

  const start = performance.now();
  const until = (ms: number): Promise<void> => sleep(Math.max(0, start + ms - performance.now()));
  const clients = veils.map(async (veil, client) => {
    for (let index = 0; index < 60 * MINUTES * RATE; index++) {
      const due = (1000 * (index + client / CLIENTS)) / RATE;
      await until(due);
      const { frame, wanted } = cases[(index + client) % PICTURES];
      const { data } = await veil.process(frame);
      minutes[Math.floor(due / 60_000)].delays.push(performance.now() - start - due);
      if (worstError(data, wanted) > 1) wrong++;
    }
  });
  const watchMemory = async (): Promise<void> => {
    for (let second = 0; second < 60 * MINUTES; second++) {
      await until(1000 * second);
      minutes[Math.floor(second / 60)].memory.push((await residentBytes(server.pid)) / 1e6);
    }
  };
  await Promise.all([...clients, watchMemory()]);
  const seconds = (performance.now() - start) / 1000;
  await Promise.all(veils.map((veil) => veil.close()));
  await server.stop();

  table(
    ["Minute", "Frames", "Median delay, ms", "Worst", "Server's median memory, MB"],
    minutes.map(({ delays, memory }, at) => [
      at + 1,
      delays.length,
      median(delays),
      Math.max(...delays),
      median(memory),
    ]),
  );
  const frames = minutes.reduce((sum, { delays }) => sum + delays.length, 0);
  const growth = median(minutes[MINUTES - 1].memory) / median(minutes[1].memory);
  targets([
    ["Wrong frames", wrong, "at most", 0],
    ["Frames a second, each client", frames / CLIENTS / seconds, "at least", 0.99 * RATE],
    ["Server's memory, last minute over second", growth, "at most", 1.1],
  ]);
}
