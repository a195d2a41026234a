import { randomBytes } from "node:crypto";
import { PassThrough, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openStandardOutput } from "./standard-output.ts";

test("a stalled reader holds nothing back, fills no memory, and then gets every byte", async () => {
  const stream = new PassThrough();
  const output = openStandardOutput(stream);
  onTestFinished(output.close);
  const parts = Array.from({ length: 9 }, () => randomBytes(700_001));
  for (const part of parts) output.append(part);
  await new Promise(setImmediate);
  expect(stream.writableLength).toBeLessThanOrEqual(2 ** 20);

  const received = buffer(stream);
  await output.commit();
  output.append(parts[0]);
  await output.commit();
  stream.end();
  expect((await received).equals(Buffer.concat([...parts, parts[0]]))).toBe(true);
});

test("a reader that has gone is an error", async () => {
  const output = openStandardOutput(
    new Writable({ write: (_, __, done) => done(new Error("gone")) }),
  );
  onTestFinished(output.close);
  output.append(Uint8Array.of(1));
  await expect(output.commit()).rejects.toThrow("gone");
});

test("a terminal is refused", () => {
  const terminal = Object.assign(new PassThrough(), { isTTY: true });
  expect(() => openStandardOutput(terminal)).toThrow("it is a terminal");
});
