import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stream, WIRE_PRIME } from "../../server/testing/reference.ts";
import { CONFIGURATIONS } from "../design.ts";
import { REGISTER } from "../driver/registers.ts";
import { OPERATIONS } from "../sim/trial.ts";
import { begin, MAIN_BUILDS, openTrial } from "./support.ts";

// `trial.run` and a plan's `check` throw at the first value that is not the core's.

describe.each(MAIN_BUILDS)("%s gives the core's bytes", (name) => {
  const { preset, parameters } = CONFIGURATIONS[name];
  const finest = parameters.FinestBits;
  const isWhole = (operation) => preset === "deep" && operation === "encrypt-public";

  test.each(OPERATIONS)(
    "for %s, with more ciphertexts than buffers, under stalls",
    async (operation) => {
      const { trial, degree } = await openTrial(name);
      trial.stall(OPERATIONS.indexOf(operation));
      const ciphertexts = parameters.Buffers + 1;
      const { packets } = trial.run({ operation, samples: ciphertexts * degree - 1001 });
      expect(packets).toHaveLength(ciphertexts * (operation === "encrypt-public" ? 2 : 1));
    },
  );

  test("for any lane, length, widths and form, under any stalls", async () => {
    const { trial, degree } = await openTrial(name, 2);
    const width = fc.integer({ min: 1, max: finest });
    const jobs = fc.record({
      operation: fc.constantFrom(...OPERATIONS),
      samples: fc.oneof(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: degree + 70 })),
      widths: fc.tuple(width, width),
      live: fc.boolean(),
      turns: fc.boolean(),
    });
    const extremes = OPERATIONS.flatMap((operation) => [
      { operation, samples: degree, widths: [finest, finest], live: true, turns: true },
      { operation, samples: 1, widths: [1, 1], live: false, turns: false },
    ]);
    const drawn = fc.sample(jobs, { seed: 5, numRuns: preset === "deep" ? 3 : 9, unbiased: true });
    for (const [at, job] of [...extremes, ...drawn].entries()) {
      if (isWhole(job.operation)) delete job.widths;
      trial.stall(100 + at);
      expect(() => trial.run(job), JSON.stringify(job)).not.toThrow();
    }
  });

  test("for a reply of all ones", async () => {
    const { trial } = await openTrial(name, 3);
    const job = { operation: "decrypt", widths: [finest, finest], turns: true, fill: 0xff };
    expect(trial.run(job).packets).toHaveLength(1);
  });

  test.each(["encrypt", "decrypt"])("for commands to %s back to back", async (operation) => {
    const { trial, chip, degree } = await openTrial(name, 4);
    const sender = trial.sender(false, false);
    // The second command's ciphertexts carry the counter into its high word.
    sender.skip(2 ** 32 - 2);
    const plans = [
      { samples: 13, widths: [7, 9], turns: true },
      { samples: degree + 5, widths: [11, 17] },
      { samples: 999, widths: [finest, 5] },
    ].map((job) => trial.plan({ operation, sender, ...job }));
    plans[0].load();
    chip.loadTable(trial.table);
    trial.stall(4);
    // Every command's data waits at the ports, and the next one's settings come in mid-job.
    for (const { transfer } of plans) chip.feed(transfer);
    for (const [at, { transfer, check }] of plans.entries()) {
      chip.start(transfer);
      chip.configure(plans[(at + 1) % plans.length].transfer);
      check(chip.finish(transfer));
    }
    trial.checkDrained();
    expect(chip.counter).toBe(operation === "encrypt" ? 2n ** 32n + 2n : 0n);
  });
});

test("video-duplex encrypts and decrypts at once, each as fast as alone", async () => {
  const { trial, chip, degree } = await openTrial("video-duplex");
  const jobs = ["encrypt", "decrypt"].map((operation) => ({ operation, samples: 2 * degree }));
  const alone = jobs.map((job) => trial.run(job).cycles);
  const together = () => {
    const plans = jobs.map((job) => begin(trial, job));
    const started = chip.bus.cycle;
    const outcomes = plans.map(({ transfer }) => chip.finish(transfer));
    for (const [at, { check }] of plans.entries()) check(outcomes[at]);
    return { elapsed: chip.bus.cycle - started, cycles: outcomes.map(({ cycles }) => cycles) };
  };

  const { elapsed, cycles } = together();
  // Each series redraws a few words of its own.
  for (const at of [0, 1]) expect(cycles[at] / alone[at]).toBeCloseTo(1, 1);
  // The chip's counts are the simulator's, but for the driver's last few reads.
  expect(Math.abs(elapsed - Math.max(...cycles))).toBeLessThan(100);
  trial.stall(7);
  together();
  trial.checkDrained();
});

test("video-duplex redraws a word of c1 that is rejected twice", async () => {
  const { trial, degree } = await openTrial("video-duplex");
  const sender = trial.sender(false, true);
  const rejected = (counter, attempt) => {
    const words = stream(sender.seed, 6, counter, 4 * degree, attempt);
    return (at) => words.readUInt32LE(4 * at) % 2 ** 30 >= Number(WIRE_PRIME);
  };
  const hasOne = (counter) => {
    const [first, second] = [rejected(counter, 0), rejected(counter, 1)];
    for (let at = 0; at < degree; at++) if (first(at) && second(at)) return true;
    return false;
  };
  // About one ciphertext in 512 has one.
  let counter = 0;
  while (!hasOne(counter)) counter++;
  sender.skip(counter);
  trial.run({ operation: "encrypt", live: true, sender });
  expect(trial.chip.counter).toBe(BigInt(counter + 1));
});

test("video-duplex takes a change to one entry of its table", async () => {
  const { trial, chip } = await openTrial("video-duplex");
  chip.loadTable(trial.table);
  trial.table[200] = 0x9abcdef0;
  chip.write(REGISTER.table + 4 * 200, 0x9abcdef0);
  expect(trial.run({ operation: "encrypt" }).packets).toHaveLength(1);
});

test("deep decrypts the whole residues of the core's public-key ciphertexts", async () => {
  const { trial, degree } = await openTrial("deep");
  trial.stall(8);
  const job = { operation: "decrypt", samples: degree + 3, widths: [60, 60], live: true };
  expect(trial.run(job).packets).toHaveLength(2);
});

test("video does each operation in turn on its one unit", async () => {
  const { trial, degree } = await openTrial("video");
  trial.stall(9);
  for (const operation of [...OPERATIONS, "encrypt"])
    expect(() => trial.run({ operation, samples: 3 * degree + 77 }), operation).not.toThrow();
});
