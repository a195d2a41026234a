import { Key, KeyPieces, Preset } from "#wasm";
import { SecretKey } from "../../web/sdk/core.ts";
import type { Veil } from "../../web/sdk/index.ts";
import { loadWasm } from "../../web/sdk/wasm.ts";
import { race, timed } from "../timing.ts";
import { carrying, checkRoundTrip, type Entrant } from "./entrant.ts";

export const ECHO = { pipeline: "identity", lane: "live" } as const;

export async function coreEntrants(): Promise<Entrant[]> {
  const key = await SecretKey.generate();
  return [key, await key.publicKey()].map((sender) => ({
    name: sender === key ? "veilcast/core" : "veilcast/core, public key",
    ours: true,
    publicKey: sender !== key,
    ready: carrying(
      async (pixels) => [await sender.encrypt(pixels)],
      ([message]) => key.decrypt(message),
    ),
  }));
}

/** Real frames and replies, by the times that their `stats` give. */
export function connectionEntrant(veil: Veil): Entrant {
  return {
    name: "veilcast, on a connection",
    ours: true,
    publicKey: false,
    async ready(picture) {
      await veil.configure({ ...ECHO, ...picture });
      const { data, stats } = await veil.process(picture);
      checkRoundTrip(data, picture.data);
      const timer = (step: "encryptMs" | "decryptMs") => async () =>
        (await veil.process(picture)).stats[step] / stats.pixels;
      return {
        encrypt: timer("encryptMs"),
        decrypt: timer("decryptMs"),
        bytesPerPixel: stats.bytesUp / stats.pixels,
      };
    },
  };
}

/** Below the public API, which makes evaluation keys only as fast as a server takes them. */
export async function evaluationKeys(): Promise<{ ms: number; bytes: number }> {
  await loadWasm();
  const preset = new Preset("video");
  let bytes = 0;
  function make(): void {
    const pieces = new KeyPieces(new Key(preset));
    bytes = 0;
    for (let index = 0; index < preset.keyPieces; index++) bytes += pieces.piece(index).length;
    pieces.free();
  }
  const [ms] = await race([timed(make)], 3);
  return { ms, bytes };
}
