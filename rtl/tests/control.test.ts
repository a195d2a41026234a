import { describe, expect, test } from "vitest";
import { CONFIGURATIONS } from "../design.ts";
import { OUTPUTS } from "../driver/bus.ts";
import { COMMAND, FLAG, REGISTER } from "../driver/registers.ts";
import { OPERATIONS } from "../sim/trial.ts";
import { begin, MAIN_BUILDS, openTrial, refusalOf } from "./support.ts";

const IDLE = { busy: false, key: "none" };
const EMPTY = { encryptor: IDLE, decryptor: IDLE, series: "none", badPublicKey: false };
const SETTINGS = ["samples", "bits", "origin", "range", "firstCounter"].map(
  (name) => REGISTER[name],
);

const command = (chip, word) => refusalOf(() => chip.write(REGISTER.command, word));

/** Runs for longer than a first beat can take, and expects none. */
function expectSilence({ bus, build }) {
  bus.idle(3 * build.degree);
  expect(OUTPUTS.map((stream) => bus.abandon(stream))).toEqual([0, 0]);
}

describe.each(MAIN_BUILDS)("%s", (name) => {
  const { parameters } = CONFIGURATIONS[name];

  test("names itself, starts empty, and keeps its settings", async () => {
    const { chip } = await openTrial(name);
    expect(chip.read(REGISTER.id)).toBe(Buffer.from("VEIL").readUInt32LE());
    expect(chip.build).toEqual({
      preset: parameters.Preset,
      degree: 2 ** parameters.LogN,
      primeBits: parameters.PrimeBits,
      encrypts: true,
      decrypts: true,
      duplex: parameters.Duplex === 1,
    });
    expect(chip.status).toEqual({ ...EMPTY, hasTable: false });
    for (const address of [...SETTINGS, REGISTER.firstCounter + 4]) {
      expect(chip.read(address)).toBe(0);
      for (const value of [0xffffffff, 0x5a5a5a5a]) {
        chip.write(address, value);
        expect(chip.read(address)).toBe(address === REGISTER.bits ? value & 0xffff : value);
      }
    }
  });

  test("refuses each bad command by name, changes nothing, and then works", async () => {
    const { trial, chip } = await openTrial(name);
    trial.stall(1);
    const visible = () => [chip.status, chip.counter, ...SETTINGS.map((at) => chip.read(at))];
    const refuses = (reason, address, value, strobes) => {
      const before = visible();
      const refusal = refusalOf(() => chip.write(address, value, strobes));
      expect(refusal, `0x${value.toString(16)} to 0x${address.toString(16)}`).toBe(reason);
      expect(visible()).toEqual(before);
    };
    const refusesCommand = (reason, word) => refuses(reason, REGISTER.command, word);
    const [finest, sender] = [parameters.FinestBits, trial.sender(false, false)];

    for (const address of [REGISTER.id, REGISTER.status, REGISTER.counter, 0x15, 0x24, 0xa0, 0x800])
      refuses("ADDRESS", address, 1);
    for (const strobes of [0, 1, 7, 14]) refuses("ADDRESS", REGISTER.samples, 1, strobes);
    for (const word of [0, 10, 15, 0x17, COMMAND.wipe | 0x400, 2 ** 31 + COMMAND.encrypt])
      refusesCommand("COMMAND", word);

    chip.writeBytes(REGISTER.keySeed, trial.key.seed().subarray(0, 28));
    for (const word of ["loadEncryptKey", "loadDecryptKey", "encrypt", "encryptPublic", "decrypt"])
      refusesCommand("NO_KEY", COMMAND[word]);
    chip.equipDecryptor(trial.key, false);
    refusesCommand("NO_KEY", COMMAND.decrypt | FLAG.live);
    // A key that could be changed a word at a time could be searched for likewise.
    chip.write(REGISTER.keySeed, 0);
    refusesCommand("NO_KEY", COMMAND.loadEncryptKey);
    refusesCommand("RANGE", COMMAND.decrypt);
    chip.write(REGISTER.samples, 1);
    for (const [c0, c1] of [
      [0, 8],
      [8, 0],
      [finest + 1, 8],
      [8, finest + 1],
      [60, 8],
      [72, 8],
    ]) {
      chip.write(REGISTER.bits, c0 | (c1 << 8));
      refusesCommand("RANGE", COMMAND.decrypt);
    }

    chip.equipEncryptor(trial.key, false);
    refusesCommand("NO_KEY", COMMAND.encryptPublic);
    chip.writeBytes(REGISTER.publicSeed, sender.position().subarray(0, 60));
    refusesCommand("NO_SERIES", COMMAND.startSeries);
    chip.startSeries(sender.position(), true);
    refusesCommand("NO_SERIES", COMMAND.encrypt);
    chip.startSeries(sender.position(), false);
    chip.loadTable(trial.table.subarray(0, 255));
    refusesCommand("NO_TABLE", COMMAND.encrypt);
    refusesCommand("RANGE", COMMAND.encrypt | FLAG.turns);
    chip.write(REGISTER.bits, 12);
    chip.write(REGISTER.samples, 0);
    refusesCommand("RANGE", COMMAND.encrypt | FLAG.turns);
    expectSilence(chip);

    trial.run({ operation: "encrypt", samples: 100, sender });
    expect(chip.read(REGISTER.error)).toBe(0);
  });

  test("refuses whatever would disturb a job, and finishes it", async () => {
    const { trial, chip, duplex } = await openTrial(name);
    const { transfer, check } = begin(trial, { operation: "encrypt", samples: 5000 });
    const { wipe: _, loadDecryptKey, decrypt, ...encrypting } = COMMAND;
    for (const word of Object.values(encrypting)) expect(command(chip, word)).toBe("BUSY");
    for (const register of ["keySeed", "publicSeed", "errorSeed", "table"])
      expect(refusalOf(() => chip.write(REGISTER[register], 1))).toBe("BUSY");
    expect(command(chip, decrypt)).toBe(duplex ? "NO_KEY" : "BUSY");
    expect(command(chip, loadDecryptKey)).toBe(duplex ? "NONE" : "BUSY");
    check(chip.finish(transfer));
  });

  test("refuses a public key with a residue of q", async () => {
    const { trial, chip, primeBits } = await openTrial(name);
    const [key, prime] = [
      Buffer.from(trial.key.publicKey()),
      2n ** BigInt(primeBits) - 2n ** 18n + 1n,
    ];
    const endWith = (residue) => {
      const [at, shift] = [key.length - 8, BigInt(64 - primeBits)];
      key.writeBigUInt64LE((key.readBigUInt64LE(at) % 2n ** shift) | (residue << shift), at);
      chip.loadPublicKey(key);
      return chip.status;
    };
    expect(endWith(prime - 1n)).toMatchObject({
      encryptor: { key: "public" },
      badPublicKey: false,
    });
    expect(endWith(prime)).toMatchObject({ encryptor: { key: "none" }, badPublicKey: true });
    expect(command(chip, COMMAND.encryptPublic)).toBe("NO_KEY");
    expect(() => chip.equipEncryptor({ publicKey: () => key }, true)).toThrow("residue");
  });

  test.each(["reset", "wipe"])("stops at a %s in mid-job, and then works", async (stop) => {
    const { trial, chip, degree } = await openTrial(name, stop.length);
    // Within the first load, within a transform, and in mid-packet.
    const moments = [() => chip.bus.idle(300), () => chip.bus.idle(1.3 * degree)];
    moments.push(({ output }) => {
      while (chip.bus.abandon(output) === 0) chip.bus.idle(500);
    });
    for (const [at, operation] of OPERATIONS.entries()) {
      trial.stall(at);
      const { transfer } = begin(trial, { operation, samples: 2 * degree, turns: true });
      moments[(at + stop.length) % moments.length](transfer);
      expect(chip.status[transfer.unit].busy).toBe(true);
      chip[stop]();
      expect(chip.status).toMatchObject(EMPTY);
      trial.checkDrained();
      trial.run({ operation, samples: 777 });
    }
  });

  test("encrypts nothing after a reset until it has new seeds", async () => {
    const { trial, chip } = await openTrial(name);
    trial.run({ operation: "encrypt", samples: 1 });
    chip.reset();
    const { transfer, load, check } = trial.plan({ operation: "encrypt", samples: 8 });
    const attempt = () => refusalOf(() => chip.start(transfer));
    chip.feed(transfer);
    expect(attempt()).toBe("NO_KEY");
    expect(command(chip, COMMAND.loadEncryptKey)).toBe("NO_KEY");
    chip.equipEncryptor(trial.key, false);
    chip.loadTable(trial.table);
    expect(attempt()).toBe("NO_SERIES");
    expect(command(chip, COMMAND.startSeries)).toBe("NO_SERIES");
    expectSilence(chip);
    expect(chip.bus.waiting("plainIn")).toBe(1);

    load();
    expect(attempt()).toBe("NONE");
    check(chip.finish(transfer));
  });
});

describe.each([false, true])("video-duplex's counter, with isPublic %s,", (isPublic) => {
  const operation = isPublic ? "encrypt-public" : "encrypt";

  async function openSeries() {
    const { trial, chip, degree } = await openTrial("video-duplex");
    const sender = trial.sender(isPublic, false);
    const position = Buffer.from(sender.position());
    const startAt = (counter) => {
      position.writeBigUInt64LE(counter, 64);
      return refusalOf(() => chip.startSeries(position, isPublic));
    };
    return { trial, chip, degree, sender, startAt };
  }

  test("cannot be rewound, even by a wipe, a reset or 511 other seeds", async () => {
    const { trial, chip, degree, sender, startAt } = await openSeries();
    // Its counters are spent though it never ends.
    begin(trial, { operation, sender, samples: 2 * degree + 1 });
    expect(chip.counter).toBe(3n);
    const others = () => {
      for (let at = 0; at < 511; at++) chip.startSeries(trial.random(72), isPublic);
    };
    for (const between of [() => chip.wipe(), () => chip.reset(), others]) {
      between();
      expect([0n, 2n].map(startAt)).toEqual(["COUNTER", "COUNTER"]);
      expect(chip.status.series).toBe("none");
    }
    // Taking it up again makes it the newest, so one more seed does not push it out.
    trial.run({ operation, sender, samples: 9 });
    chip.startSeries(trial.random(72), isPublic);
    expect(refusalOf(() => chip.write(REGISTER.counter, 0))).toBe("ADDRESS");
    expect(command(chip, isPublic ? COMMAND.startPublicSeries : COMMAND.startSeries)).toBe(
      "NO_SERIES",
    );
    expect([3n, 2n ** 40n, 4n].map(startAt)).toEqual(["COUNTER", "NONE", "COUNTER"]);
  });

  test("cannot wrap around", async () => {
    const { trial, chip, degree, sender, startAt } = await openSeries();
    const attempt = (samples) => {
      const { transfer } = trial.plan({ operation, samples });
      return refusalOf(() => chip.run(transfer));
    };
    trial.plan({ operation, sender, samples: 1 }).load();
    expect(startAt(2n ** 64n - 2n)).toBe("NONE");
    expect([degree + 1, 1, 1].map(attempt)).toEqual(["COUNTER", "NONE", "COUNTER"]);
    expect(chip.counter).toBe(2n ** 64n - 1n);
  });
});

test("video-encryptor encrypts both ways, and refuses to decrypt", async () => {
  const { trial, chip, degree, decrypts } = await openTrial("video-encryptor");
  trial.stall(2);
  for (const operation of ["encrypt", "encrypt-public"])
    trial.run({ operation, samples: degree + 9 });
  expect(decrypts).toBe(false);
  for (const word of [COMMAND.loadDecryptKey, COMMAND.decrypt])
    expect(command(chip, word)).toBe("COMMAND");
});
