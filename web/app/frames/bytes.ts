import type { Frame } from "veilcast";

/**
 * Lays bytes out unchanged, one grey pixel each, in a picture about `aspect` times as wide as tall.
 * Those that would not fill a last row are left off the front, where a message has its header.
 */
export function frameFromBytes(bytes: Uint8Array, aspect: number): Frame {
  const width = Math.min(bytes.length, Math.ceil(Math.sqrt(bytes.length * aspect)));
  const height = Math.floor(bytes.length / width);
  return { width, height, channels: 1, data: bytes.subarray(-width * height) };
}
