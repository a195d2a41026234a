// This and all that it imports run in Node and in Chromium alike.
import { connect } from "../../web/sdk/index.ts";
import { sealEntrants } from "../peers/seal.ts";
import { type TfheModule, tfheEntrant } from "../peers/tfhe.ts";
import { picture } from "../pictures.ts";
import { race } from "../timing.ts";
import type { Entrant, Picture } from "./entrant.ts";
import { connectionEntrant, coreEntrants, ECHO, evaluationKeys } from "./ours.ts";

export const SIZES: { name: string; shape: [number, number, number] }[] = [
  { name: "32,768", shape: [256, 128, 1] },
  { name: "VGA", shape: [640, 480, 1] },
  { name: "1080p", shape: [1920, 1080, 3] },
];

export const STEPS = ["encrypt", "decrypt"] as const;
export type Step = (typeof STEPS)[number];

export interface Setting {
  server: string;
  wirePrime: bigint;
}

/** Nanoseconds a pixel for each step, and bytes a pixel up. */
type Cost = Record<Step | "bytes", number>;

export interface Row extends Omit<Entrant, "ready"> {
  /** In the order of `SIZES`. */
  costs: Cost[];
}

export interface Measurements {
  rows: Row[];
  keys: { ms: number; bytes: number };
}

export async function measure(
  { server, wirePrime }: Setting,
  tfheName: string,
  tfhe: TfheModule,
): Promise<Measurements> {
  const pictures = SIZES.map(({ shape }) => picture("scene", ...shape));
  const peers = [
    ...(await fastest(await sealEntrants(wirePrime), pictures[0])),
    tfheEntrant(tfheName, tfhe),
  ];
  const veil = await connect(server, { ...ECHO, width: 1, height: 1, backend: "wasm" });
  const entrants = [...peers, ...(await coreEntrants()), connectionEntrant(veil)].sort(
    (a, b) => Number(a.publicKey) - Number(b.publicKey),
  );
  const bySize: Cost[][] = [];
  for (const each of pictures) bySize.push(await costsOf(entrants, each, 5));
  await veil.close();
  const rows = entrants.map(({ ready: _, ...entrant }, at) => ({
    ...entrant,
    costs: bySize.map((costs) => costs[at]),
  }));
  return { rows, keys: await evaluationKeys() };
}

/** The modes that are quickest at either step, with a secret key and with a public one. */
async function fastest(modes: Entrant[], on: Picture): Promise<Entrant[]> {
  const costs = await costsOf(modes, on, 3);
  const winners = STEPS.flatMap((step) => {
    const ranked = modes
      .map((mode, at) => ({ mode, ns: costs[at][step] }))
      .sort((a, b) => a.ns - b.ns);
    return [false, true].map((kind) => ranked.find(({ mode }) => mode.publicKey === kind)?.mode);
  });
  return modes.filter((mode) => winners.includes(mode));
}

async function costsOf(entrants: Entrant[], on: Picture, rounds: number): Promise<Cost[]> {
  const trials = [];
  for (const { name, ready } of entrants) {
    trials.push(
      await ready(on).catch((cause) => Promise.reject(new Error(`${name} failed.`, { cause }))),
    );
  }
  const encrypts = await race(
    trials.map(({ encrypt }) => encrypt),
    rounds,
  );
  const decrypts = await race(
    trials.map(({ decrypt }) => decrypt),
    rounds,
  );
  return trials.map(({ bytesPerPixel }, at) => ({
    encrypt: 1e6 * encrypts[at],
    decrypt: 1e6 * decrypts[at],
    bytes: bytesPerPixel,
  }));
}
