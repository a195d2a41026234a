import { ok } from "node:assert";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { execaNode } from "execa";
import { Redis } from "ioredis";
import { startValkey } from "../scripts/tools/valkey.ts";
import { parseAddress } from "../server/engines/queue/address.ts";
import { connect, listEngines } from "../web/sdk/index.ts";
import { FULL } from "./boot-lane.ts";
import { picture } from "./pictures.ts";
import { table, targets } from "./report.ts";
import { COMMAND, serve } from "./served.ts";
import { elapsedMs } from "./timing.ts";

const ENGINE = ["--engine", "native"];
const ONE_CORE = [...ENGINE, "--workers", "1"];
/** No mask is made ahead, so a contender that waits its turn takes no time from the others. */
const NO_BANK = ["--limit", "bankBytes=0"];
const ROUNDS = 2;
const FRAMES_A_CORE = 10;

type Undo = () => unknown;
/** Streams this many ciphertexts of `identity`, checks them, and gives the time for each. */
type Contender = (count: number) => Promise<number>;

/** `native` behind the queue, on one worker and on two, beside the embedded pool. */
export async function queue(): Promise<void> {
  const undo: Undo[] = [];
  try {
    const valkey = await startValkey(randomUUID());
    undo.push(valkey.stop);
    const redis = new Redis(parseAddress(valkey.url));
    undo.push(() => redis.disconnect());
    const rows = [
      { label: "Embedded, one core", cores: 1, run: await contender(ONE_CORE, undo) },
      { label: "Queue, one worker", cores: 1, run: await onQueue(`${valkey.url}/1`, 1, undo) },
      { label: "Queue, two workers", cores: 2, run: await onQueue(`${valkey.url}/2`, 2, undo) },
    ].map((row) => ({ ...row, times: [] as number[] }));
    // Every worker loads the keys and both programs.
    for (const { run, cores } of rows) await run(cores ** 2);

    const before = await traffic(redis);
    // In turns, so that a change in the machine's speed falls on all alike.
    for (let round = 0; round < ROUNDS; round++)
      for (const { run, cores, times } of rows) times.push(await run(FRAMES_A_CORE * cores));
    const after = await traffic(redis);

    const [embedded, one, two] = rows.map(({ times }) => mean(times));
    table(
      ["identity on native", "ms a ciphertext", "Least", "Most"],
      rows.map(({ label, times }) => [label, mean(times), Math.min(...times), Math.max(...times)]),
    );
    const count = ROUNDS * FRAMES_A_CORE * (rows[1].cores + rows[2].cores);
    const [into, outOf, seconds] = after.map((total, at) => (total - before[at]) / count);
    table(
      ["Valkey, for a ciphertext", "MB in", "MB out", "ms of its CPU"],
      [["identity", into / 1e6, outOf / 1e6, 1000 * seconds]],
    );
    targets([
      ["Two workers' rate, over one's", one / two, "at least", 1.8],
      ["The queue's time, over the embedded pool's", one / embedded, "at most", 1.1],
    ]);
  } finally {
    for (const step of undo.toReversed()) await step();
  }
}

function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value) / values.length;
}

async function onQueue(url: string, workers: number, undo: Undo[]): Promise<Contender> {
  for (let started = 0; started < workers; started++) {
    const worker = execaNode(COMMAND, ["worker", "--queue", url, ...ONE_CORE], {
      stderr: "inherit",
    });
    undo.push(() => worker.kill() && worker);
    await Promise.race([once(worker.stdout, "data"), worker]);
  }
  return contender([...ENGINE, "--queue", url], undo);
}

async function contender(options: string[], undo: Undo[]): Promise<Contender> {
  const server = await serve(...options, ...NO_BANK);
  undo.push(server.stop);
  // The list waits to hear from every worker, and their number sets a job's window.
  await listEngines(server.url);
  const veil = await connect(server.url, { pipeline: "identity", lane: "boot", ...FULL });
  undo.push(() => veil.close());
  const frame = picture("noise", FULL.width, FULL.height);
  return async (count) => {
    const ms = await elapsedMs(async () => {
      for await (const out of veil.stream(Array(count).fill(frame)))
        ok(Buffer.compare(out.data, frame.data) === 0);
    });
    return ms / count;
  };
}

/** Valkey's bytes in, its bytes out, and its seconds on the CPU, so far. */
async function traffic(redis: Redis): Promise<number[]> {
  const info = await redis.info();
  const figure = (name: string): number => Number(new RegExp(`^${name}:(.*)`, "m").exec(info)?.[1]);
  return [
    figure("total_net_input_bytes"),
    figure("total_net_output_bytes"),
    figure("used_cpu_sys") + figure("used_cpu_user"),
  ];
}
