/** Valid conversations. Their ciphertexts are noise, which no server can tell. */
import { Preset } from "#wasm";
import { pipeline } from "../../server/index.ts";
import { layoutOf, type Plan } from "../../server/planner/plan.ts";
import type { Catalogue } from "../../server/service/catalogue.ts";
import { grantOf } from "../../web/sdk/credentials.ts";
import type { ClientControl, Control } from "../../web/sdk/protocol/control.ts";
import { Dice } from "./dice.ts";
import { ciphertext, keyPiece, publicKey, SEED } from "./messages.ts";

export type Step = ClientControl | Uint8Array;

export interface Party {
  steps: Step[];
  /** It knows only the stream's grant, and must hear nothing of the stream. */
  isStranger?: boolean;
}

export interface Scene {
  name: string;
  /** How often it is played. Those that cost most have least. */
  weight: number;
  /** `own` is a credential that no other playing has. */
  cast(own: string): Party[];
}

/** Beside the built-in ones, for the ways that those do not take. */
export const PIPELINES = [
  pipeline("aided", (frame) => frame.minus(100).relu()),
  pipeline("mean", (frame) => [frame.mean()]),
  pipeline("wide", (frame) => frame, { range: [-1, 1], preset: "deep" }),
];
const SHAPE = { width: 5, height: 3, channels: 1 };
/** The claim of the one whole key set, which every connection on the boot lane shares. */
const KEEPER = "0".repeat(40);

export function jobOf(pipeline: string, fields: Partial<Control<"job">> = {}): Control<"job"> {
  return { type: "job", pipeline, ...SHAPE, ...fields };
}

export const JOBS = {
  plain: jobOf("invert"),
  batched: jobOf("background", { batch: 3, channels: 3 }),
  public: jobOf("blur", { publicKey: true }),
  deep: jobOf("wide", { publicKey: true }),
  boot: jobOf("edges"),
  aided: jobOf("aided", { clientAided: true }),
  numbers: jobOf("mean", { lane: "boot" }),
  panels: jobOf("mosaic", { publicKey: true }),
  reals: jobOf("conference"),
};

function seedOf(claim: string): Step {
  return { type: "seed", preset: "video", seed: [...SEED], claim, keep: false };
}

/** What gives a server the shared key set. */
export function keeperSteps(): Step[] {
  const length = new Preset("video").keyPieces;
  return [JOBS.plain, seedOf(KEEPER), ...Array.from({ length }, (_, index) => keyPiece(index))];
}

/** Batches of these sizes, for one of a stream's inputs or else for all. */
function batchesOf(plan: Plan, sizes: number[], input?: number): Step[] {
  const { preset, bits, c1Bits, rounds } = plan.manifest;
  const feeds = plan.manifest.feeds.filter((feed) => input === undefined || feed.input === input);
  let counter = 0;
  return sizes.flatMap((count) => {
    const samples = layoutOf(plan, count).samples(0);
    const widths = [
      ...feeds.map(() => bits),
      ...rounds.flatMap(({ aids }) => aids.map((aid) => aid.bits)),
    ];
    const sent = widths.map((bits) => ciphertext(preset, counter++, samples, bits, c1Bits));
    return [{ type: "frames", count } as const, ...sent];
  });
}

export function scenesOf(catalogue: Catalogue): Scene[] {
  function job(name: keyof typeof JOBS, weight: number, sizes: number[]): Scene {
    const plan = catalogue.plan(JOBS[name]);
    const keys = plan.manifest.lane === "boot" ? [seedOf(KEEPER)] : [];
    const steps = [JOBS[name], ...keys, ...batchesOf(plan, sizes)];
    return { name, weight, cast: () => [{ steps }] };
  }

  function stream(pipeline: string, weight: number, cameras: number, isPublic: boolean): Scene {
    const plan = catalogue.plan(jobOf(pipeline, { publicKey: isPublic }));
    const [frames, key] = [batchesOf(plan, [1], 0), publicKey()];
    const watch = { type: "watch", pipeline, publicKey: isPublic, late: "hold" } as const;
    const cast = (ticket: string): Party[] => {
      const publish = { type: "publish", grant: grantOf(ticket), publicKey: isPublic } as const;
      const camera = (_: unknown, input: number): Party => {
        const publisher = new Dice(input).bytes(20).toString("hex");
        return { steps: [{ ...publish, ...SHAPE, publisher, input }, ...frames] };
      };
      return [
        { steps: [{ ...watch, ticket }, key, frames[0]] },
        ...Array.from({ length: cameras }, camera),
        { steps: [{ ...watch, ticket: publish.grant }, key], isStranger: true },
      ];
    };
    return { name: pipeline, weight, cast };
  }

  const [pieces, changed] = [
    [keyPiece(0), keyPiece(1)],
    [JOBS.plain, ...batchesOf(catalogue.plan(JOBS.plain), [1])],
  ];
  return [
    job("plain", 600, [1]),
    job("batched", 20, [2, 1]),
    job("public", 40, [1, 1]),
    job("deep", 4, [1]),
    job("boot", 2, [1]),
    job("aided", 1, [1]),
    { name: "change", weight: 20, cast: () => [{ steps: [JOBS.public, ...changed] }] },
    {
      name: "keys",
      weight: 40,
      cast: (claim) => [{ steps: [JOBS.plain, seedOf(claim), ...pieces] }],
    },
    stream("invert", 40, 1, true),
    stream("mosaic", 2, 2, true),
    stream("conference", 4, 2, false),
  ];
}
