import { setImmediate as settle } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Streamer } from "./streamer.ts";

const job = (pipeline) => ({ pipeline, width: 1, height: 1 });
const still = (name) => ({ name, position: () => 0, capture: () => ({}) });

/** A streamer on a server that answers each frame with the name of the pipeline that it ran. */
function rig() {
  const shown = [];
  const configured = [];
  const connections = [];
  const streamer = new Streamer(job("edges"), {
    onPhase() {},
    onResult: (shot, ran) => shown.push(`${shot.feedName}: ${shot.pipeline} is ${ran}`),
  });
  async function connect(options) {
    connections.push(options);
    let running = options.pipeline;
    return {
      process: () => settle(running),
      async configure({ pipeline }) {
        configured.push(pipeline);
        await settle();
        if (pipeline === "unknown") throw new Error("No such pipeline");
        running = pipeline;
      },
    };
  }
  async function run() {
    for (let i = 0; i < 10; i++) {
      streamer.poll();
      await settle();
    }
  }
  streamer.setFeed(still("photo"));
  return { streamer, connect, run, shown, configured, connections };
}

test("a still image is processed once for each setting", async () => {
  const { streamer, connect, run, shown } = rig();
  await streamer.open(connect);
  await run();
  streamer.setJob(job("blur"));
  await run();
  expect(shown).toEqual(["photo: edges is edges", "photo: blur is blur"]);
});

test("quick changes skip to the last, and only its result is shown", async () => {
  const { streamer, connect, run, shown, configured } = rig();
  await streamer.open(connect);
  for (const name of ["blur", "invert", "identity", "sharpen"]) streamer.setJob(job(name));
  await run();
  expect(configured).toEqual(["blur", "sharpen"]);
  expect(shown).toEqual(["photo: sharpen is sharpen"]);
});

test("a change made while connecting is applied before the first frame", async () => {
  const { streamer, connect, run, shown } = rig();
  await streamer.open((options) => {
    streamer.setJob(job("blur"));
    return connect(options);
  });
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
});

test("frames from a replaced feed are not shown", async () => {
  const { streamer, connect, run, shown } = rig();
  await streamer.open(connect);
  streamer.setFeed(still("scan"));
  await run();
  expect(shown).toEqual(["scan: edges is edges"]);
});

test("frames leave apart, though the server answers them in pairs", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const { streamer } = rig();
  const [sentAt, waiting] = [[], []];
  streamer.setFeed({ name: "camera", position: () => now, capture: () => ({}) });
  await streamer.open(async () => ({
    process() {
      sentAt.push(now);
      return new Promise((resolve) => waiting.push(resolve));
    },
  }));
  for (now = 100; now < 12_000; now += 100) {
    if (now % 4000 === 0) for (const answer of waiting.splice(0)) answer();
    await settle();
    streamer.poll();
  }
  expect(sentAt).toEqual([0, 4000, 5600, 8000, 9600]);
});

test("nothing is sent while paused", async () => {
  const { streamer, connect, run, shown } = rig();
  streamer.setPaused(true);
  await streamer.open(connect);
  await run();
  expect(shown).toEqual([]);
  streamer.setPaused(false);
  await run();
  expect(shown).toHaveLength(1);
});

test("a refused job sends nothing, and the next job uses the same connection", async () => {
  const { streamer, connect, run, shown, connections } = rig();
  await streamer.open(connect);
  streamer.setJob(job("unknown"));
  await run();
  expect(streamer.phase).toBe("refused");
  streamer.setJob(job("blur"));
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
  expect(connections).toHaveLength(1);
});

test("a lost connection is closed, and cannot disturb the next", async () => {
  const { streamer, connect, run, shown, connections } = rig();
  await streamer.open(connect);
  streamer.setJob(job("blur"));
  connections[0].onError(new Error("Gone"));
  await run();
  expect(streamer.phase).toBe("lost");
  expect(connections[0].signal.aborted).toBe(true);
  await streamer.open(connect);
  connections[0].onError(new Error("Gone"));
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
});
