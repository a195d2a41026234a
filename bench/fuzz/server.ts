/** The server's side: whole conversations, and afterwards a server that is none the worse. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Fastify from "fastify";
import type { Engine } from "../../server/engines/engine.ts";
import { createServer } from "../../server/index.ts";
import type { Scheme } from "../../server/scheme.ts";
import type { Catalogue } from "../../server/service/catalogue.ts";
import { KeyStore } from "../../server/service/keys/store.ts";
import { Budget, limitsOf } from "../../server/service/limits.ts";
import { Metrics } from "../../server/service/metrics.ts";
import { Directory } from "../../server/service/streams/directory.ts";
import { connect, type Veil } from "../../web/sdk/index.ts";
import { picture } from "../pictures.ts";
import { keptCatalogue } from "./catalogue.ts";
import { Dice } from "./dice.ts";
import { encode, Stage } from "./play.ts";
import { keeperSteps, PIPELINES, scenesOf } from "./scenes.ts";
import { type Run, Tally } from "./tally.ts";
import { directWire, socketWire, type Wire } from "./wires.ts";

/** A server makes each job wait a little, so many scenes play at once. */
const AT_ONCE = { socket: 48, direct: 256 };
/** Keys are promised for each connection, though here nearly all share one set. */
const LIMITS = limitsOf({ keyBytes: 2 ** 36, idleMs: 2 ** 31, drainMs: 0 });

/** Engines get only what the service has checked, so this one gives zeros and costs nothing. */
function hollowEngine(scheme: Scheme): Engine {
  const run: Engine["run"] = async ({ program }) => {
    const outputs = program.operations.filter(({ op }) => op === "store" || op === "export");
    return { outputs: outputs.map(() => new Uint8Array(scheme.bytesAt(1))), ms: 0 };
  };
  return { name: "hollow", concurrency: 1, run, forget() {}, async close() {} };
}

export async function fuzzSocket(run: Run): Promise<Tally> {
  const tally = new Tally("Server, over loopback");
  const app = await createServer({
    engine: async (scheme) => hollowEngine(scheme),
    pipelines: PIPELINES,
    limits: LIMITS,
    prepareAhead: false,
    keyFolder: join(run.folder, "socket"),
    logLevel: "error",
    logStream: {
      write: (line) => tally.fault("the log", new Error(JSON.parse(line).err?.message ?? line)),
    },
  });
  try {
    const url = await app.listen({ host: "127.0.0.1", port: 0 });
    const job = {
      pipeline: "invert",
      width: 40,
      height: 30,
      backend: "wasm",
      reconnectMs: 0,
    } as const;
    const bystander = await connect(url, job);
    await playAll(() => socketWire(url), await keptCatalogue(), run, AT_ONCE.socket, tally);
    for (const veil of [bystander, await connect(url, job)]) await expectRightFrame(veil);
    await expectNothingHeld(async () => {
      const metrics = await (await fetch(`${url}/metrics`)).text();
      return [...metrics.matchAll(/^veilcast_(?:connections|streams|\w+_bytes) (\S+)$/gm)].map(
        (gauge) => Number(gauge[1]),
      );
    });
  } finally {
    await app.close();
  }
  return tally;
}

export async function fuzzConversations(run: Run): Promise<Tally> {
  const tally = new Tally("Server, fed directly");
  const [catalogue, held] = [await keptCatalogue(), new Budget("frames", LIMITS.heldBytes)];
  const [keyStore, streams] = [
    new KeyStore(join(run.folder, "direct"), LIMITS, Fastify().log),
    new Directory({ catalogue, held }),
  ];
  const engineFor = async (scheme: Scheme): Promise<Engine> => hollowEngine(scheme);
  const [banks, metrics] = [new Budget("masks", 0), new Metrics()];
  const services = { catalogue, held, keyStore, streams, engineFor, banks, metrics };
  // Nearly every input ends in an error, whose stack would cost more than the rest.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  await playAll(() => directWire(services), catalogue, run, AT_ONCE.direct, tally).finally(() =>
    Object.assign(Error, { stackTraceLimit }),
  );
  await expectNothingHeld(async () => [held.used, keyStore.memory.used, streams.size]);
  return tally;
}

async function playAll(
  dial: () => Wire | Promise<Wire>,
  catalogue: Catalogue,
  { inputs, seed }: Run,
  atOnce: number,
  tally: Tally,
): Promise<void> {
  const [keeper, steps] = [await dial(), keeperSteps()];
  for (const step of steps) await keeper.send(encode(step));
  while (keeper.isOpen && keeper.heard.length < steps.length) await sleep(10);

  const scenes = scenesOf(catalogue);
  const stage = new Stage(dial, scenes, tally);
  for (const scene of scenes) await stage.rehearse(scene);
  let played = 0;
  const players = Array.from({ length: atOnce }, async () => {
    while (tally.inputs < inputs) {
      const number = played++;
      await stage
        .play(new Dice(seed, atOnce, number))
        .catch((error) => tally.fault(`scene ${number} of seed ${seed}`, error));
    }
  });
  await Promise.all(players);
  for (const scene of scenes) await stage.rehearse(scene);
  keeper.hangUp(true);
}

async function expectRightFrame(veil: Veil): Promise<void> {
  const frame = picture("noise", 40, 30);
  const { data } = await veil.process(frame).finally(() => veil.close());
  assert.deepEqual(
    data,
    frame.data.map((value) => 255 - value),
  );
}

async function expectNothingHeld(gauges: () => Promise<number[]>): Promise<void> {
  assert((await gauges()).length >= 3);
  for (let tries = 0; (await gauges()).some((value) => value !== 0); tries++) {
    assert(tries < 600, `The server still holds something: ${await gauges()}`);
    await sleep(100);
  }
}
