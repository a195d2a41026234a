import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { mapAhead } from "./stream.ts";

async function collect(results, into = []) {
  for await (const result of results) into.push(result);
  return into;
}

test("keeps the order, and the limit on calls under way", async () => {
  let [running, most] = [0, 0];
  async function call(delay) {
    most = Math.max(most, ++running);
    await sleep(delay);
    running--;
    return delay;
  }
  const delays = [9, 1, 5, 0, 7, 2, 1, 8];
  expect(await collect(mapAhead(delays, call, () => 3))).toEqual(delays);
  expect(most).toBe(3);
});

test("yields a result while the source has nothing more, and can then be left", async () => {
  async function* camera() {
    yield 1;
    await new Promise(() => {});
  }
  const results = mapAhead(
    camera(),
    async (x) => x + 1,
    () => 4,
  );
  expect(await results.next()).toEqual({ value: 2, done: false });
  expect(await results.return()).toEqual({ value: undefined, done: true });
});

test("goes on while the consumer holds a result, but only so far", async () => {
  let [read, closed] = [0, false];
  function* endless() {
    try {
      for (;;) yield read++;
    } finally {
      closed = true;
    }
  }
  const results = mapAhead(
    endless(),
    async (x) => x,
    () => 2,
  );
  await results.next();
  await sleep(20);
  expect(read).toBe(5);
  await results.return();
  await sleep(0);
  expect(closed).toBe(true);
});

test.each(["source", "call"])("a failing %s comes after the results before it", async (culprit) => {
  function* source() {
    yield* [1, 2];
    if (culprit === "source") throw new Error(culprit);
    yield* [3, 4];
  }
  const call = async (x) => (x === 3 ? Promise.reject(new Error(culprit)) : sleep(5, x));
  const seen = [];
  await expect(
    collect(
      mapAhead(source(), call, () => 4),
      seen,
    ),
  ).rejects.toThrow(culprit);
  expect(seen).toEqual([1, 2]);
});
