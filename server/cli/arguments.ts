import { InvalidArgumentError } from "commander";
import type { Size } from "./media/types.ts";

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("Give a whole number from 0 to 65535.");
}

export function parseCount(text: string): number {
  if (/^\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a whole number of 1 or more.");
}

export function parseIndex(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number of 0 or more.");
}

export function collectLimit(text: string, earlier: object = {}): object {
  const [, name, value] = /^(\w+)=(\d+(?:e\d+)?)$/.exec(text) ?? [];
  if (name) return { ...earlier, [name]: Number(value) };
  throw new InvalidArgumentError("Give a name and a number, such as connections=500.");
}

export function parseSize(text: string): Size {
  const [, width, height] = /^([1-9]\d*)[x×]([1-9]\d*)$/i.exec(text) ?? [];
  if (width) return { width: Number(width), height: Number(height) };
  throw new InvalidArgumentError("Give a size such as 640x480.");
}

export function collectPath(path: string, earlier: string[] = []): string[] {
  return [...earlier, path];
}

export function parseServerUrl(text: string): string {
  if (/^(http|ws)s?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).href;
  throw new InvalidArgumentError("Give an address such as http://127.0.0.1:8420.");
}

/** Browsers send origins in one normal form, so a trailing slash or a capital would never match. */
export function collectOrigin(text: string, earlier: string[] = []): string[] {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return [...earlier, new URL(text).origin];
  throw new InvalidArgumentError("Give an origin such as https://example.com.");
}
