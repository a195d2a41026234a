import { expect, test } from "vitest";
import { fuzzTarget, TARGETS } from "./targets.ts";

/** What a run must come upon, or its mutants are too tame or too wild. */
const REACHED = {
  socket: ["accepted", "reply", "keys", "public-key", "bad-message", "unknown-pipeline"],
  conversations: [
    "accepted",
    "reply",
    "keys",
    "public-key",
    "bad-message",
    "bad-frame",
    "too-large",
  ],
  headers: ["accepted", "unauthorized", "forbidden"],
  controls: ["accepted", "used", "notice", "bad-message"],
  links: ["accepted", "bad-argument"],
  y4m: ["accepted", "refused"],
  json: ["accepted", "refused"],
};

test.each(Object.keys(TARGETS))("a short run of the fuzzer finds no fault: %s", async (name) => {
  const { faults, seen } = await fuzzTarget(name, TARGETS[name].short, 1);
  expect(faults).toEqual([]);
  expect(Object.keys(seen)).toEqual(expect.arrayContaining(REACHED[name]));
});
