import { expect, test } from "vitest";
import { formatBytes, formatDuration, formatHex, formatReal } from "./format.ts";

test("a figure that rounds up to the next unit takes that unit", () => {
  expect([0.43, 9.96, 999.6].map(formatDuration)).toEqual(["0.43 ms", "10 ms", "1.0 s"]);
  expect([999, 49_152, 999_999].map(formatBytes)).toEqual(["999 B", "49.2 kB", "1.0 MB"]);
});

test("a real number has the decimals that its error allows, whatever bound a server names", () => {
  const shown = [20, 0.4, 0.003, 0, -1].map((bound) => formatReal(12.3456789, bound));
  expect(shown).toEqual(["12", "12.3", "12.346", "12.345679", "12"]);
});

test("hex keeps leading zeros", () => {
  expect(formatHex(Uint8Array.of(0, 10, 255))).toBe("00 0a ff");
});
