import { connect, type Frame, SecretKey } from "../../web/sdk/index.ts";

/** Called after each round, while whatever the workload holds is still open. */
type AfterRound = () => Promise<void>;

export interface Reading {
  /** The bytes that the runtime counts as live, after a collection. */
  held: number;
  /** The bytes of the whole process, which no kind of memory escapes. */
  resident: number;
}

export interface Workload {
  rounds: number;
  run(server: string, rounds: number, afterRound: AfterRound): Promise<void>;
}

const SHAPE = { width: 160, height: 120, channels: 1 };
const JOB = { pipeline: "invert", backend: "wasm", ...SHAPE } as const;

/** What callers do, in Node and in a page alike. None of it frees anything but by `close`. */
export const WORKLOADS: Record<string, Workload> = {
  "frames of 160×120": {
    rounds: 10_000,
    async run(server, rounds, afterRound) {
      const veil = await connect(server, JOB);
      let round = 0;
      // A few more, so that as many are in flight at the last reading as at the first.
      for await (const { data } of veil.stream(frames(rounds + 100))) {
        check(data[0], 255 - (round++ % 256));
        await afterRound();
      }
      await veil.close();
    },
  },
  "keys, each used once": {
    rounds: 3000,
    async run(_, rounds, afterRound) {
      for (let round = 0; round < rounds; round++) {
        const key = await SecretKey.generate();
        const [sample] = await key.decrypt(await key.encrypt(Uint8Array.of(round)));
        check(sample, round % 256);
        await afterRound();
      }
    },
  },
  "connections, each of one frame": {
    rounds: 200,
    async run(server, rounds, afterRound) {
      for (const frame of frames(rounds)) {
        const veil = await connect(server, JOB);
        check((await veil.process(frame)).data[0], 255 - frame.data[0]);
        await veil.close();
        await afterRound();
      }
    },
  },
};

/** Runs a workload, and takes a reading after its first fifth and another after its last round. */
export async function readingsOf<T>(
  name: string,
  server: string,
  read: () => Promise<T>,
): Promise<T[]> {
  const { rounds, run } = WORKLOADS[name];
  const readings: T[] = [];
  let done = 0;
  await run(server, rounds, async () => {
    if ([rounds / 5, rounds].includes(++done)) readings.push(await read());
  });
  return readings;
}

function* frames(count: number): Generator<Frame> {
  for (let round = 0; round < count; round++)
    yield { ...SHAPE, data: new Uint8Array(SHAPE.width * SHAPE.height).fill(round) };
}

function check(got: number, wanted: number): void {
  if (got !== wanted) throw new Error(`A sample decrypted to ${got}, not ${wanted}.`);
}
