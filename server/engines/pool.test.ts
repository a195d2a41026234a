import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { Urgency } from "./engine.ts";
import { WorkerPool } from "./pool.ts";

const script = fileURLToPath(new URL("testing/counting-worker.js", import.meta.url));
const keys = { pieces: [] };

function startPool(
  workers,
  { file = process.execPath, args = [script], deadlineMs, ...traits } = {},
) {
  const kind = {
    command: { file, args, env: {}, deadlineMs },
    lanes: 1,
    replyLanes: 0,
    contends: true,
    keySets: 3,
    headStartMs: 0,
    keeps: true,
    start: {},
    *keys({ onKey }) {
      for (let key = 0; key < 9; key++) yield { key: onKey?.(key) };
    },
    ...traits,
  };
  const pool = new WorkerPool({ name: "counting", kind, workers });
  onTestFinished(() => pool.close());
  return pool;
}

const programs = new Map(
  [1, 5, 50, 10_000].map((length) => [length, { operations: Array(length).fill({}) }]),
);
const task = (length, fields) => ({
  program: programs.get(length),
  keys,
  inputs: [],
  urgency: Urgency.reply,
  ...fields,
});

const report = async (pool, fields) => (await pool.run(task(1, fields))).outputs[0];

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

  loading.onKey = (key) => void (key === 3 && pool.forget(loading));
  await pool.run(task(1, { keys: loading }));
  // One key set, two programs and the running job.
  expect(await report(pool)).toMatchObject({ keySets: 1, held: 4 });
});

test("a worker keeps only a few key sets", async () => {
  const pool = startPool(1);
  const outcomes = await Promise.all(
    Array.from({ length: 5 }, () => pool.run(task(1, { keys: { pieces: [] } }))),
  );
  expect(outcomes.map(({ outputs }) => outputs[0].keySets)).toEqual([1, 2, 3, 3, 3]);
});

test("tasks that have begun do not load their keys again", async () => {
  const [pool, onKey] = [startPool(1, { lanes: 5 }), vi.fn()];
  await Promise.all(Array.from({ length: 5 }, () => pool.run(task(5, { keys: { onKey } }))));
  expect(onKey).toHaveBeenCalledTimes(5 * 9);
});

test("masks leave the lanes that are kept for replies", async () => {
  const pool = startPool(1, { lanes: 2, replyLanes: 1, contends: false });
  await startLongTask(pool);
  const onProgress = vi.fn();
  pool.run(task(5, { urgency: Urgency.maskAhead, onProgress })).catch(() => {});
  await pool.run(task(50));
  expect(onProgress).not.toHaveBeenCalled();
});

test("a worker that prints text is ended, and the server is not", async () => {
  const args = ["-e", "console.log('Validation warning'); setTimeout(() => {}, 60_000)"];
  await expect(startPool(1, { args }).run(task(1))).rejects.toThrow("makes no sense");
});

test("a dead worker is replaced, and its tasks begin again", async () => {
  const [pool, shares] = [startPool(1), []];
  const onProgress = (done) =>
    void (shares.push(done) === 3 && process.kill(pool.pids[0], "SIGKILL"));
  const outcomes = await Promise.all([pool.run(task(50, { onProgress })), pool.run(task(5))]);
  expect(outcomes.map(({ ms }) => ms)).toEqual([100, 10]);
  expect(shares.filter((done) => done === 1 / 50)).toHaveLength(2);
});

test("a task that always kills its worker fails alone", async () => {
  const [pool, onKey] = [startPool(1, { lanes: 3 }), vi.fn()];
  const outcomes = await Promise.allSettled(
    [[], ["die"], []].map((inputs) =>
      pool.run(task(50, { inputs, keys: inputs[0] ? { onKey } : keys })),
    ),
  );
  expect(outcomes.map(({ value }) => value?.ms)).toEqual([100, undefined, 100]);
  expect(outcomes[1].reason).toMatchObject({
    code: "engine-failed",
    message: "A frame's work ended 3 workers in turn. The server's worker died (exit code 7).",
  });
  expect(onKey).toHaveBeenCalledTimes(3 * 9);
});

test("a lane that hangs is noticed while the others answer, and its worker replaced", async () => {
  const pool = startPool(1, { lanes: 2, deadlineMs: 3000 });
  await report(pool);
  const [[first], hanging] = [pool.pids, task(1, { inputs: ["hang"] })];
  const outcome = pool.run(hanging);
  await report(pool);
  hanging.inputs = [];
  while (pool.pids[0] === first) await pool.run(task(5));
  expect((await outcome).ms).toBe(2);
});

/** Runs a task for each letter, which names its client, and gives the order in which they end. */
async function endings(pool, clients, letters) {
  let order = "";
  const run = (letter) =>
    pool.run(task(5, { keys: clients[letter] })).then(() => (order += letter));
  await Promise.all([...letters].map(run));
  return order;
}

test("a heavy client does not starve a light one, and neither past use nor rest counts", async () => {
  const [pool, clients] = [startPool(1), { H: {}, l: {} }];
  expect(await endings(pool, clients, "HHHHHHll")).toBe("HlHlHHHH");
  expect(await endings(pool, clients, "llllHH")).toBe("lHlHll");
});

test("clients whose keys displace each other's take longer turns", async () => {
  const pool = startPool(1, { keySets: 1, headStartMs: 25 });
  expect(await endings(pool, { a: {}, b: {} }, "abababababababab")).toBe("aaabbbbbbaaaaabb");
});

test("a waiting frame goes before any mask made ahead, whoever has had more", async () => {
  const [pool, order] = [startPool(1), []];
  const run = (name, fields) => pool.run(task(5, fields)).then(() => order.push(name));
  const awaited = () => run("awaited", { urgency: Urgency.awaitedMask });
  await Promise.all([run("ahead", { keys: {}, urgency: Urgency.maskAhead }), awaited(), awaited()]);
  expect(order).toEqual(["awaited", "awaited", "ahead"]);
});

test.each([false, true])(
  "a lane pauses for urgent work only if lanes contend: %s",
  async (contends) => {
    const pool = startPool(1, { lanes: 2, contends });
    const { onProgress } = await startLongTask(pool);
    const seen = [];
    const urgent = task(50, { onProgress: () => seen.push(onProgress.mock.calls.length) });
    await pool.run(urgent);
    expect(seen.at(-1) - seen[0] > 1).toBe(!contends);
  },
);

test("kept outputs go to their own worker by name, until they are freed", async () => {
  const pool = startPool(2);
  const [, { outputs, kept }] = await Promise.all(
    [1, 1].map(() => pool.run(task(1, { keep: true }))),
  );
  // The keys, the program, the kept job and this one.
  const used = await report(pool, { inputs: outputs });
  expect(used).toMatchObject({ inputs: [{ job: 0, output: 0 }], held: 4 });
  kept.free();
  await expect(report(pool, { inputs: outputs })).rejects.toThrow("was freed");
  expect((await Promise.all([report(pool), report(pool)])).map(({ held }) => held)).toEqual([4, 3]);
});

test("forgetting keys frees what was kept under them, even by a task that was aborted late", async () => {
  const [pool, own, ending] = [startPool(1), { pieces: [] }, new AbortController()];
  await pool.run(task(1, { keep: true, keys: own }));
  const onProgress = () => {
    ending.abort(new Error("left"));
    pool.forget(own);
  };
  const late = pool.run(task(1, { keep: true, keys: own, signal: ending.signal, onProgress }));
  await expect(late).rejects.toThrow("left");
  expect((await report(pool)).held).toBe(3);
});

test("outputs that were lost with their worker are made again, once, for their readers", async () => {
  const pool = startPool(1);
  const { outputs, kept } = await pool.run(task(1, { keep: true }));
  let slices = 0;
  const onProgress = () => void (++slices === 2 && process.kill(pool.pids[0], "SIGKILL"));
  const readers = [{ onProgress }, {}].map((it) => pool.run(task(50, { inputs: outputs, ...it })));
  // The keys, two programs, the kept job and this one.
  for (const { outputs } of await Promise.all(readers))
    expect(outputs[0]).toMatchObject({ inputs: [{ job: 0, output: 0 }], held: 5 });
  expect([slices > 50, kept.isLost()]).toEqual([true, false]);
  kept.free();
  expect((await report(pool)).held).toBe(4);
});

test("a worker that cannot start fails its tasks", async () => {
  await expect(startPool(2, { file: "no-such-program" }).run(task(1))).rejects.toThrow(
    /could not start.*ENOENT/,
  );
});

test("closing ends every task and every process", async () => {
  const pool = startPool(2);
  const { outcome } = await startLongTask(pool);
  const { pids } = pool;
  await pool.close();
  await expect(outcome).rejects.toMatchObject({ code: "shutting-down" });
  expect(pids).toHaveLength(2);
  for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow("ESRCH");
});
