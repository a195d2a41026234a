import { describe, expect, test } from "vitest";
import { CHANNELS } from "../driver/bus.ts";
import { REGISTER } from "../driver/registers.ts";
import { OPERATIONS } from "../sim/trial.ts";
import { MAIN_BUILDS, openTrial } from "./support.ts";

// Each test runs one script twice. Whatever is public is the same both times: the commands, the
// public seed, the table, the stalls and the state at power-up. The key, the error seed, the samples
// and the results differ, so whatever else differs depends on a secret.

const BUS_SEED = 77;
const PUBLIC_SEED = new Uint8Array(32).fill(9);
const TABLE = Uint32Array.from({ length: 256 }, (_, byte) => byte * 0x01010101);
const ADDRESS_BYTES = 2 ** 12;

/** It holds digests of seeds, and outlasts a wipe on purpose. */
const SEED_HISTORY = /\.u_history\./;

/** Gives the cycle of every handshake, and every address's answer after each job. */
function runScript({ trial, chip, degree }) {
  const [handshakes, answers] = [Object.fromEntries(CHANNELS.map((name) => [name, []])), []];
  chip.bus.onBeat = (channel, cycle) => handshakes[channel].push(cycle);
  trial.stall(BUS_SEED);
  chip.loadTable(TABLE);
  for (const [at, operation] of OPERATIONS.entries()) {
    const isPublic = operation === "encrypt-public";
    const { transfer } = trial.plan({ operation, samples: degree, turns: true });
    if (operation === "decrypt") {
      chip.equipDecryptor(trial.key, false);
      Object.assign(transfer.settings, { origin: 0 });
    } else {
      chip.equipEncryptor(trial.key, isPublic);
      chip.startSeries(
        Uint8Array.of(...PUBLIC_SEED, ...trial.random(32), at, ...Array(7).fill(0)),
        isPublic,
      );
    }
    chip.run(transfer);
    trial.checkDrained();
    for (let address = 0; address < ADDRESS_BYTES; address++) answers.push(chip.bus.read(address));
  }
  return { handshakes, answers };
}

function differences(one, other) {
  return [...one.keys()].filter((name) => !one.get(name).equals(other.get(name)));
}

describe.each(MAIN_BUILDS)("%s under two sets of secrets", (name) => {
  const openBoth = async () => [
    await openTrial(name, 1, BUS_SEED),
    await openTrial(name, 2, BUS_SEED),
  ];

  test("keeps the same time, reads the same, and is the same once wiped", async () => {
    const both = await openBoth();
    const [one, other] = both.map(runScript);

    for (const channel of CHANNELS) {
      expect(one.handshakes[channel].length, channel).toBeGreaterThan(0);
      expect(one.handshakes[channel].join() === other.handshakes[channel].join(), channel).toBe(
        true,
      );
    }
    expect(one.answers).toEqual(other.answers);
    for (let address = REGISTER.keySeed; address < ADDRESS_BYTES; address++)
      expect(one.answers[address]).toEqual({ value: 0, okay: false });

    const differing = () => differences(...both.map(({ state }) => state()));
    expect(differing().length).toBeGreaterThan(100);
    for (const { chip } of both) chip.wipe();
    expect(differing().filter((variable) => !SEED_HISTORY.test(variable))).toEqual([]);
  });

  test.each(["wipe", "reset"])("is the same after a %s in mid-job", async (stop) => {
    const both = await openBoth();
    for (const { trial, chip, degree, duplex } of both) {
      trial.stall(BUS_SEED);
      chip.loadTable(TABLE);
      const [encrypts, decrypts] = [duplex || stop === "wipe", duplex || stop === "reset"];
      const operations = [encrypts && "encrypt", decrypts && "decrypt"].filter(Boolean);
      if (decrypts) chip.equipDecryptor(trial.key, false);
      if (encrypts) {
        chip.equipEncryptor(trial.key, false);
        chip.startSeries(
          Uint8Array.of(...PUBLIC_SEED, ...trial.random(32), ...Array(8).fill(0)),
          false,
        );
      }
      const transfers = operations.map(
        (operation) => trial.plan({ operation, samples: 3 * degree }).transfer,
      );
      for (const transfer of transfers) {
        if (transfer.unit === "decryptor")
          Object.assign(transfer.settings, { origin: 0, range: 256 });
        chip.start(transfer);
        chip.feed(transfer);
      }
      for (const { output } of transfers) while (chip.bus.abandon(output) === 0) chip.bus.idle(500);
      chip[stop]();
    }
    const differing = differences(...both.map(({ state }) => state()));
    expect(differing.filter((variable) => !SEED_HISTORY.test(variable))).toEqual([]);
  });
});
