import { expect, test } from "vitest";
import { collectOrigin, parseCount, parsePort, parseServerUrl, parseSize } from "./arguments.ts";

test("ports are whole numbers in range", () => {
  expect(["0", "65535"].map(parsePort)).toEqual([0, 65535]);
  for (const bad of ["", "-1", "65536", "80a", "1.5"]) expect(() => parsePort(bad)).toThrow("Give");
});

test("counts start at one", () => {
  expect(parseCount("12")).toBe(12);
  for (const bad of ["0", "two", "1e3"]) expect(() => parseCount(bad)).toThrow("Give");
});

test("a size is two whole numbers", () => {
  expect(parseSize("640x480")).toEqual({ width: 640, height: 480 });
  for (const bad of ["640", "0x4", "4x4x3", "1.5x2"]) expect(() => parseSize(bad)).toThrow("Give");
});

test("a server is an http or ws address", () => {
  expect(parseServerUrl("WS://localhost:8420/stream")).toBe("ws://localhost:8420/stream");
  for (const bad of ["localhost:8420", "http://", "ftp://localhost"]) {
    expect(() => parseServerUrl(bad)).toThrow("Give");
  }
});

test("origins are collected in the form that browsers send", () => {
  const origins = collectOrigin("https://B.example:443/", collectOrigin("http://a.example:81"));
  expect(origins).toEqual(["http://a.example:81", "https://b.example"]);
  expect(() => collectOrigin("a.example")).toThrow("Give");
});
