import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { Urgency } from "../engines/engine.ts";
import { bytesOf, loadScheme } from "../scheme.ts";
import { MaskBank } from "./mask-bank.ts";

const scheme = await loadScheme();
const seed = new Uint8Array(32).fill(4);

function bankOnManualEngine(capacity) {
  const [runs, counts, ending] = [[], [], new AbortController()];
  const engine = {
    concurrency: 2,
    run: (task) => new Promise((resolve, reject) => runs.push({ task, resolve, reject })),
  };
  const bank = new MaskBank({
    scheme,
    engine,
    keys: {},
    seed,
    capacity,
    signal: ending.signal,
    onChange: (ready) => counts.push(ready),
  });
  async function finishAll() {
    for (let at = 0; at < runs.length; at++) {
      runs[at].resolve({ at });
      await tick();
    }
  }
  return { bank, runs, counts, ending, finishAll };
}

test("fills to its capacity while idle, and hands each mask out once, in order", async () => {
  const { bank, runs, counts, finishAll } = bankOnManualEngine(5);
  expect(runs).toHaveLength(2);
  await finishAll();
  expect([runs.length, counts.at(-1)]).toEqual([5, 5]);
  expect([await bank.take(0), await bank.take(1)]).toEqual([{ at: 0 }, { at: 1 }]);
  await finishAll();
  expect([runs.length, Math.max(...counts)]).toEqual([7, 5]);
  const c1 = bytesOf(scheme.ring.c1(seed, 6n, 30));
  expect(Buffer.compare(runs[6].task.inputs[0], c1)).toBe(0);
});

test("a mask that a frame waits for goes before those made ahead", () => {
  const { bank, runs } = bankOnManualEngine(5);
  bank.take(0);
  expect(runs.map(({ task }) => task.urgency)).toEqual([
    Urgency.awaitedMask,
    Urgency.maskAhead,
    Urgency.maskAhead,
  ]);
});

test("a mask that failed unseen is made again", async () => {
  const { bank, runs, finishAll } = bankOnManualEngine(1);
  runs[0].reject(new Error("worker died"));
  await tick();
  const mask = bank.take(0);
  await finishAll();
  expect(await mask).toEqual({ at: 1 });
  expect(Buffer.compare(runs[0].task.inputs[0], runs[1].task.inputs[0])).toBe(0);
});

test("masks that were lost with their worker are made again", async () => {
  const { bank, runs } = bankOnManualEngine(2);
  for (const { resolve } of runs) resolve({ kept: { isLost: () => true, free() {} } });
  await tick();
  bank.take(0);
  const inputs = runs.map(({ task }) => task.inputs[0]);
  expect([0, 1].map((at) => Buffer.compare(inputs[at], inputs[at + 2]))).toEqual([0, 0]);
});

test("starts nothing once the connection has ended", async () => {
  const { runs, ending, finishAll } = bankOnManualEngine(5);
  ending.abort();
  await finishAll();
  expect(runs).toHaveLength(2);
});
