import { beforeAll, expect, test } from "vitest";
import { Builder } from "../planner/boot/builder.ts";
import { complex } from "../planner/boot/complex.ts";
import { standalone } from "../planner/boot/link.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import { bytesOf, loadScheme } from "../scheme.ts";
import { decrypt, knownKeys } from "../testing/engine-rig.ts";
import { secrets } from "../testing/known-key.ts";
import { timesSecret } from "../testing/reference.ts";
import { startEngine } from "./index.ts";
import { PlaintextEngine } from "./plaintext/engine.ts";
import { gpuAdapter } from "./rust/kind.ts";

const scheme = await loadScheme();
const { degree, chain, keys: numbers } = scheme;

const noise = (length, size, seed) =>
  Float64Array.from({ length }, (_, at) => size * Math.sin(seed + at ** 2 / 7));

/** c0 and c1 under the sparse secret, whose slots are near 2^40. */
function encrypted(seed) {
  const c1 = BigInt64Array.from(noise(degree, 2 ** 29, seed), (x) => BigInt(Math.round(x)));
  const [pad, message] = [timesSecret(c1, secrets.sparse), noise(degree, 2 ** 33, seed + 1)];
  const c0 = Array.from(message, (x, at) => BigInt(Math.round(x) - pad[at]));
  return bytesOf(BigInt64Array.from([...c0, ...c1]));
}

/** Each gives a register from two ciphertexts of every limb, `input` adding an input to the job. */
const CASES = {
  "raise, switch and drop": (_, x) => x,
  add: (b, x, y) => b.add(x, y),
  subtract: (b, x, y) => b.subtract(x, y),
  addPlain: (b, x) => b.addScalar(x, complex(2 ** 40, -(2 ** 39))),
  "dot with numbers": (b, x, y) =>
    b.combine([
      [x, complex(3, -2)],
      [y, complex(-5)],
    ]),
  "dot with short and long periods, and rescale": (b, x, y) => {
    const constant = (length) => b.constant(noise(length, 1, length), b.lastPrime(x), chain.length);
    const rotated = b.rotate(x, 1);
    const pairs = [64, 4096, degree].map((length, at) => [[x, y, rotated][at], constant(length)]);
    return b.rescale(b.dot(pairs));
  },
  encode: (b, x, _, input) => {
    const plain = input("encode", bytesOf(noise(degree, b.lastPrime(x), 3)));
    return b.rescale(b.dot([[x, plain]]));
  },
  multiply: (b, x, y) => b.rescale(b.multiply(x, y)),
  "multiply, with a constant past 64 bits": (b, x) =>
    b.rescale(b.addScalar(b.multiply(b.drop(x, 7), x), complex(2 ** 80, 2 ** 79))),
  conjugate: (b, x) => b.conjugate(b.drop(x, 9)),
  "every rotation": (b, x) => b.rotate(b.drop(x, 2), 1 + 4 + 16 + 128 + 512 + 2048),
  // These use two to five of the special primes.
  ...Object.fromEntries(
    [1, 3, 5, 8].map((limbs) => [
      `switch on ${limbs} limbs`,
      (b, x) => b.rotate(b.drop(x, limbs), 4),
    ]),
  ),
};

const [results, masks, adapter] = [{}, {}, await gpuAdapter()];
const hasGpu = adapter !== undefined || "VEILCAST_REQUIRE_GPU" in process.env;

beforeAll(async () => {
  const [builder, data] = [new Builder(scheme), new Map()];
  const input = (op, bytes) => {
    const wire = { inputs: [] };
    data.set(wire, bytes);
    return builder.input(op, wire, chain.length);
  };
  const [x, y] = [1, 5].map((seed) =>
    builder.switchKey(input("raise", encrypted(seed)), numbers.toMain),
  );
  const outputs = Object.values(CASES).map((make) =>
    builder.output("export", builder.drop(make(builder, x, y, input), 1)),
  );
  const program = standalone(builder, outputs);
  const inputs = outputs[0].inputs[0].inputs.map((wire) => data.get(wire));
  const task = { program, inputs, keys: knownKeys(scheme), urgency: 0 };
  const mask = { ...task, program: maskPlan(scheme).program, inputs: [encrypted(9)] };
  for (const name of ["plaintext", "openfhe", "native", ...(hasGpu ? ["gpu"] : [])]) {
    const engine =
      name === "plaintext"
        ? new PlaintextEngine(scheme, secrets.sparse)
        : await startEngine(name, scheme, 1);
    try {
      results[name] = (await engine.run(task)).outputs;
      if (name === "native" || name === "gpu") masks[name] = (await engine.run(mask)).outputs;
    } finally {
      await engine.close();
    }
  }
});

const distance = (a, b) => a.reduce((worst, x, at) => Math.max(worst, Math.abs(x - b[at])), 0);

test.each(Object.keys(CASES).map((name, at) => [name, at]))(
  "%s: native agrees with OpenFHE, and is as exact",
  (_, at) => {
    const [exact, reference, native] = ["plaintext", "openfhe", "native"].map((name) =>
      decrypt(scheme, results[name][at], secrets.main),
    );
    const peak = distance(exact, new Float64Array(degree));
    expect(peak).toBeGreaterThan(2 ** 32);
    expect(distance(native, reference)).toBeLessThan(peak / 2 ** 14);
    expect(distance(native, exact)).toBeLessThan(1.5 * distance(reference, exact));
  },
);

test.runIf(hasGpu)(
  "gpu gives the words that native does, for each operation and for a mask",
  () => {
    const [native, gpu] = ["native", "gpu"].map((name) => [...results[name], ...masks[name]]);
    expect(native).toHaveLength(Object.keys(CASES).length + 2);
    expect(native.map((bytes, at) => Buffer.compare(bytes, gpu[at]))).toEqual(native.map(() => 0));
  },
);
