import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadScheme } from "../scheme.ts";
import { Urgency } from "./engine.ts";
import { WorkerPool } from "./pool.ts";

// A tiny degree keeps key sets small; the counting worker never reads them.
const scheme = { ...(await loadScheme()), degree: 1 };
const script = fileURLToPath(new URL("testing/counting-worker.js", import.meta.url));
const keys = { pieces: [] };

function startPool(workers, file = process.execPath) {
  const pool = new WorkerPool({
    name: "counting",
    scheme,
    workers,
    command: { file, args: [script], env: {} },
  });
  onTestFinished(() => pool.close());
  return pool;
}

const programs = new Map(
  [1, 5, 10_000].map((length) => [length, { operations: Array(length).fill({}) }]),
);
const task = (length, fields) => ({
  program: programs.get(length),
  keys,
  inputs: [],
  urgency: Urgency.reply,
  ...fields,
});

async function startLongTask(pool, fields) {
  const onProgress = vi.fn();
  const outcome = pool.run(task(10_000, { urgency: Urgency.maskAhead, onProgress, ...fields }));
  outcome.catch(() => {});
  await vi.waitFor(() => expect(onProgress).toHaveBeenCalled(), 10_000);
  return { outcome, onProgress };
}

test("urgent work overtakes a task that has begun, which then goes on", async () => {
  const pool = startPool(1);
  const { onProgress } = await startLongTask(pool);
  const order = [];
  const urgencies = [Urgency.awaitedMask, Urgency.reply, Urgency.awaitedMask];
  await Promise.all(
    urgencies.map((urgency, at) =>
      pool.run(task(5, { urgency })).then(({ ms }) => order.push([at, ms])),
    ),
  );
  expect(order).toEqual([
    [1, 10],
    [0, 10],
    [2, 10],
  ]);
  const reports = onProgress.mock.calls.length;
  await vi.waitFor(() => expect(onProgress.mock.calls.length).toBeGreaterThan(reports));
});

test("an aborted task and forgotten keys are freed, even while they load", async () => {
  const [pool, ending, loading] = [startPool(1), new AbortController(), { pieces: [] }];
  const { outcome } = await startLongTask(pool, { signal: ending.signal });
  ending.abort(new Error("left"));
  await expect(outcome).rejects.toThrow("left");

  let loaded = 0;
  loading.pieces.entries = () => {
    if (++loaded === 4) pool.forget(loading);
    return [].entries();
  };
  await pool.run(task(1, { keys: loading }));
  // One key set, two programs and the running job.
  expect((await pool.run(task(1))).outputs).toEqual([1, 4]);
});

test("a worker keeps only a few key sets", async () => {
  const pool = startPool(1);
  const outcomes = await Promise.all(
    Array.from({ length: 5 }, () => pool.run(task(1, { keys: { pieces: [] } }))),
  );
  expect(outcomes.map(({ outputs }) => outputs[0])).toEqual([1, 2, 3, 3, 3]);
});

test("a dead worker fails its own tasks, and is replaced", async () => {
  const pool = startPool(1);
  const { outcome } = await startLongTask(pool);
  const waiting = pool.run(task(5, { urgency: Urgency.maskAhead }));
  process.kill(pool.pids[0], "SIGKILL");
  await expect(outcome).rejects.toMatchObject({ code: "engine-failed" });
  expect((await waiting).ms).toBe(10);
});

test("a worker that cannot start fails each task once", async () => {
  await expect(startPool(2, "no-such-program").run(task(1))).rejects.toThrow(
    /could not start.*ENOENT/,
  );
});

test("closing ends every task and every process", async () => {
  const pool = startPool(2);
  const { outcome } = await startLongTask(pool);
  const { pids } = pool;
  await pool.close();
  await expect(outcome).rejects.toMatchObject({ code: "closed" });
  expect(pids).toHaveLength(2);
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});
