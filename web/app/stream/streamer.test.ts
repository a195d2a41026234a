import { setImmediate as settle } from "node:timers/promises";
import { VeilcastError } from "veilcast";
import { expect, onTestFinished, test, vi } from "vitest";
import { Streamer } from "./streamer.ts";

const shapes = { live: { width: 8 }, boot: { width: 2 } };
const running = (pipeline, lane) => ({ pipeline, lane, shapes });
const still = (name) => ({ name, position: () => 0, capture: (shape) => shape });

function infoFor({ pipeline, lane = pipeline === "edges" ? "boot" : "live", width }) {
  if (pipeline === "unknown") throw new VeilcastError("unknown-pipeline", "No such pipeline");
  return { pipeline, lane, width, preset: pipeline === "precise" ? "deep" : "video" };
}

/** A streamer on a server that answers each frame with the name of the pipeline that it ran. */
function rig(settings = running("invert")) {
  const shown = [];
  const configured = [];
  const connections = [];
  const sendKeys = vi.fn(async () => {});
  const streamer = new Streamer(settings, {
    onPhase() {},
    onResult: (shot, ran) => shown.push(`${shot.feedName}: ${shot.info.pipeline} is ${ran}`),
  });
  async function connect(options) {
    connections.push(options);
    return {
      info: infoFor(options),
      sendKeys,
      async process({ width }) {
        if (width !== this.info.width || this.info.pipeline === "fractions") {
          throw new VeilcastError("bad-frame", "The frame does not suit the job");
        }
        return settle(this.info.pipeline);
      },
      async configure(asked) {
        configured.push(asked.pipeline);
        await settle();
        this.info = infoFor(asked);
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
  return { streamer, connect, run, shown, configured, connections, sendKeys };
}

test("a still image is processed once for each setting", async () => {
  const { streamer, connect, run, shown } = rig();
  await streamer.open(connect);
  await run();
  streamer.setSettings(running("blur"));
  await run();
  expect(shown).toEqual(["photo: invert is invert", "photo: blur is blur"]);
});

test("quick changes skip to the last, and only its result is shown", async () => {
  const { streamer, connect, run, shown, configured } = rig();
  await streamer.open(connect);
  for (const name of ["blur", "invert", "identity", "sharpen"]) streamer.setSettings(running(name));
  await run();
  expect(configured).toEqual(["blur", "sharpen"]);
  expect(shown).toEqual(["photo: sharpen is sharpen"]);
});

test("a change made while connecting is applied before the first frame", async () => {
  const { streamer, connect, run, shown } = rig();
  await streamer.open((options) => {
    streamer.setSettings(running("blur"));
    return connect(options);
  });
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
});

test("a replaced feed's frames are neither shown nor remembered", async () => {
  const { streamer, connect, run, shown, configured } = rig();
  await streamer.open(connect);
  streamer.setFeed(still("scan"));
  await run();
  expect(shown).toEqual(["scan: invert is invert"]);
  expect(configured).toEqual(["invert"]);
});

test("frames take the shape of the lane that the server picks", async () => {
  const { streamer, connect, run, shown } = rig(running("edges"));
  await streamer.open(connect);
  await run();
  expect(streamer.info).toMatchObject({ lane: "boot", width: 2 });
  streamer.setSettings(running("blur"));
  await run();
  expect(streamer.info).toMatchObject({ lane: "live", width: 8 });
  expect(shown).toEqual(["photo: edges is edges", "photo: blur is blur"]);
});

test.each([
  ["go ahead on the live lane", running("blur"), 1],
  ["stay if the user insists on the live lane", running("blur", "live"), 0],
  ["of the deep preset wait until they are needed", running("precise"), 0],
])("keys %s", async (_, settings, times) => {
  const { streamer, connect, sendKeys } = rig(settings);
  await streamer.open(connect);
  expect(sendKeys).toHaveBeenCalledTimes(times);
});

test("frames leave apart, though the server answers them in pairs", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const { streamer } = rig();
  const [sentAt, waiting] = [[], []];
  streamer.setFeed({ name: "camera", position: () => now, capture: () => ({}) });
  await streamer.open(async () => ({
    info: { lane: "live" },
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

test.each(["unknown", "fractions"])("after %s is refused, the connection stands", async (name) => {
  const { streamer, connect, run, shown, connections } = rig();
  await streamer.open(connect);
  streamer.setSettings(running(name));
  await run();
  expect(streamer.phase).toBe("refused");
  streamer.setSettings(running("blur"));
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
  expect(connections).toHaveLength(1);
});

test("after a first job is refused, other settings connect again", async () => {
  const { streamer, connect, run, shown } = rig(running("unknown"));
  await streamer.open(connect);
  expect(streamer.phase).toBe("refused");
  streamer.setSettings(running("blur"));
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
});

test("a lost connection is closed, and cannot disturb the next", async () => {
  const { streamer, connect, run, shown, connections } = rig();
  await streamer.open(connect);
  streamer.setSettings(running("blur"));
  connections[0].onError(new Error("Gone"));
  await run();
  expect(streamer.phase).toBe("lost");
  expect(connections[0].signal.aborted).toBe(true);
  await streamer.open(connect);
  connections[0].onError(new Error("Gone"));
  await run();
  expect(shown).toEqual(["photo: blur is blur"]);
});

test("another backend gets another connection, and the old one is dropped", async () => {
  const { streamer, connect, connections } = rig();
  await streamer.open(connect);
  streamer.setSettings({ ...running("invert"), backend: "webgpu" });
  await settle();
  expect(connections.map(({ backend, signal }) => [backend, signal.aborted])).toEqual([
    [undefined, true],
    ["webgpu", false],
  ]);
});

test("video goes on when the server has no room for the boot lane's keys", async () => {
  const { streamer, connect, run, shown, sendKeys } = rig();
  sendKeys.mockRejectedValue(new VeilcastError("busy", "No room for keys"));
  await streamer.open(connect);
  await run();
  expect([streamer.phase, shown]).toEqual(["ready", ["photo: invert is invert"]]);
});
