import { ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { type Conference, joinConference, SecretKey } from "../web/sdk/index.ts";
import { CHUNK_SAMPLES } from "../web/sdk/streams/conference.ts";
import { type Target, table, targets } from "./report.ts";
import { serve } from "./served.ts";
import { median } from "./timing.ts";

const CHUNK_MS = CHUNK_SAMPLES / 48;
const CHUNKS = 80;

interface Member {
  /** From a sample's being spoken to its being heard, for the oldest sample of each chunk. */
  delays: number[];
  bytes: { up: number; down: number };
}

/** Members who speak 16-bit audio at 48 kHz in real time, with every sample of every mix checked. */
export async function conference(): Promise<void> {
  const [server, key] = [await serve(), await SecretKey.generate()];
  const [rows, goals] = [[] as number[][], [] as Target[]];
  for (const size of [2, 4, 8]) {
    const calls = [];
    while (calls.length < size)
      calls.push(await joinConference(server.url, { stream: `of ${size}`, key }));
    const start = performance.now();
    const members = await Promise.all(calls.map((call, seat) => attend(call, seat, size, start)));
    await Promise.all(calls.map((call) => call.close()));

    const delays = members.flatMap((member) => member.delays);
    const [up, down] = (["up", "down"] as const).map(
      (way) => Math.max(...members.map(({ bytes }) => bytes[way])) / (CHUNKS * CHUNK_MS * 1000),
    );
    rows.push([size, up, down, median(delays), Math.max(...delays)]);
    goals.push([`${size} members: MB/s each, up and down`, up + down, "at most", 1]);
    goals.push([`${size} members: worst delay, ms`, Math.max(...delays), "at most", 250]);
  }
  await server.stop();
  table(["Members", "MB/s up, each", "Down", "Median delay, ms", "Worst"], rows);
  targets(goals);
}

/** Microphones are not in step, so the members' chunks end evenly spread over one chunk's time. */
async function attend(
  call: Conference,
  seat: number,
  size: number,
  start: number,
): Promise<Member> {
  const member: Member = { delays: [], bytes: { up: 0, down: 0 } };
  const begunAt = (who: number, chunk: number): number => start + CHUNK_MS * (chunk + who / size);
  async function* microphone(): AsyncGenerator<Int16Array> {
    for (let chunk = 0; chunk < CHUNKS; chunk++) {
      await sleep(Math.max(0, begunAt(seat, chunk + 1) - performance.now()));
      yield voice(seat, chunk);
    }
  }
  const spoken = call.speak(microphone(), {
    onChunk: ({ bytesUp }) => (member.bytes.up += bytesUp),
  });
  const others = [...Array(size).keys()].filter((who) => who !== seat);
  for await (const { samples, stats } of call.listen()) {
    const chunk = member.delays.length;
    member.delays.push(performance.now() - begunAt(others[0], chunk));
    member.bytes.down += stats.bytesDown;
    const voices = others.map((who) => voice(who, chunk));
    ok(samples.every((sample, at) => sample === voices.reduce((sum, each) => sum + each[at], 0)));
    if (chunk === CHUNKS - 1) break;
  }
  await spoken;
  return member;
}

/** Noise that seven members can sum without clipping. */
function voice(seat: number, chunk: number): Int16Array {
  const step = 2 * (8 * chunk + seat) + 1;
  return new Int16Array(CHUNK_SAMPLES).map((_, at) => Math.imul(at * step, 0x9e3779b1) >> 19);
}
