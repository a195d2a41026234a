import { setImmediate as settle } from "node:timers/promises";
import { expect, test } from "vitest";
import { Pump } from "./pump.ts";

/** A pump over a source whose frames are numbered, with a server that answers on request. */
function rig() {
  const log = [];
  const waiting = [];
  let newest = 0;
  let taken = 0;
  const pump = new Pump(2, {
    capture() {
      if (taken === newest) return undefined;
      taken = newest;
      return newest;
    },
    send(frame) {
      log.push(`send ${frame}`);
      return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
    },
    deliver: (frame, result) => log.push(`deliver ${frame} ${result}`),
    fail: (error) => log.push(`fail ${error}`),
  });
  function play(frames) {
    for (let i = 0; i < frames; i++) {
      newest++;
      pump.fill();
    }
  }
  return { pump, log, waiting, play };
}

test("a slow server gets two frames, however many the source makes", () => {
  const { pump, log, play } = rig();
  play(100);
  expect(log).toEqual(["send 1", "send 2"]);
  expect(pump.inFlight).toEqual([1, 2]);
});

test("a freed slot takes the newest frame, before the result is handled", async () => {
  const { log, waiting, play } = rig();
  play(100);
  waiting[0].resolve("a");
  await settle();
  expect(log.slice(2)).toEqual(["send 100", "deliver 1 a"]);
});

test("two failed frames are reported once, and end the sending", async () => {
  const { log, waiting, play } = rig();
  play(2);
  for (const { reject } of waiting) reject("lost");
  await settle();
  play(2);
  expect(log.slice(2)).toEqual(["fail lost"]);
});

test("answers that come after a stop are ignored", async () => {
  const { pump, log, waiting, play } = rig();
  play(3);
  pump.stop();
  waiting[0].resolve("a");
  waiting[1].reject("closed");
  await settle();
  expect(log).toEqual(["send 1", "send 2"]);
});
