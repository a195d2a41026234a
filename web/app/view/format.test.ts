import { expect, test } from "vitest";
import { formatBytes, formatDuration, formatHex } from "./format.ts";

test("a figure that rounds up to the next unit takes that unit", () => {
  expect([0.43, 9.96, 999.6].map(formatDuration)).toEqual(["0.4 ms", "10 ms", "1.0 s"]);
  expect([999, 49_152, 999_999].map(formatBytes)).toEqual(["999 B", "49.2 kB", "1.0 MB"]);
});

test("hex keeps leading zeros", () => {
  expect(formatHex(Uint8Array.of(0, 10, 255))).toBe("00 0a ff");
});
