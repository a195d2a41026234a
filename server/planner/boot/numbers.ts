/** Numbers: values that are the same in every slot, and belong to a frame rather than a tile. */
import type { Grid } from "../../../web/sdk/protocol/manifest.ts";
import { bytesOf, type Scheme } from "../../scheme.ts";
import { NO_NOISE, Noise } from "../analysis/noise.ts";
import { weightedRange } from "../analysis/ranges.ts";
import { type Context, compute, overTiles, type Wire } from "../flow.ts";
import type { Program } from "../program.ts";
import { Builder } from "./builder.ts";
import type { Circuit } from "./circuit.ts";
import { standalone } from "./link.ts";
import { centred, limbsOf, packed, shed, shrunk, swing, type Value } from "./value.ts";

/** The sum of a value over the positions of a grid, in a frame of this many tiles. */
export function sumOver(circuit: Circuit, operand: Value, grid: Grid, tiles: number): Value {
  const { builder, tuning } = circuit;
  const { scheme } = builder;
  const count = grid.width * grid.height;
  // Rounding the plaintext lets a little of every slot of every tile into the sum.
  const leak = Math.sqrt((scheme.degree ** 2 * tiles) / 24);
  const gain = (leak * tuning.precision.enough) / count;
  const selection = compute([], (_, context) => selector(scheme, grid, gain, context), {
    perTile: true,
  });

  return circuit.fitting([operand], ([given]) => {
    const value = centred(builder, packed(builder, given));
    const plain = builder.input("encode", selection, limbsOf(builder, value));
    const leaked = Noise.of(`selection ${plain}`, "gaussian", (leak * swing(value)) / gain);
    // It has the whole sum's range already, so that it sheds no limb that the sum will need.
    const share: Value = {
      ...value,
      parts: [builder.dot([[value.parts[0], plain]])],
      scale: value.scale * gain,
      offset: value.offset * count,
      ...weightedRange([[value, count]]),
      noise: Noise.sum([value.noise.summed(count), leaked]),
    };
    const small = shed(builder, share, tuning.switchingPeak * Math.sqrt(scheme.slots));
    const limbs = limbsOf(builder, small);
    const whole = overTiles(builder.output("store", small.parts[0]), adder(scheme, limbs));
    const all = sumOfSlots(builder, builder.input("load", whole, limbs));
    const real = builder.add(all, builder.conjugate(all));
    return { ...small, parts: [real, real], scale: 2 * small.scale };
  });
}

/** Puts number k in slot k, as a fraction of `spans[k]` from the middle of its range. */
export function packNumbers(
  circuit: Circuit,
  numbers: readonly Value[],
  spans: readonly number[],
): Value {
  const { builder } = circuit;
  const period = 2 ** Math.ceil(Math.log2(numbers.length));
  const gain = period * circuit.tuning.precision.most;
  // Each slot keeps its own number's error, which the caller knows.
  const bare = numbers.map((number) => ({ ...number, noise: NO_NOISE }));
  return circuit.fitting(bare, (given) => {
    const limbs = Math.min(...given.map((value) => limbsOf(builder, value)));
    const values = given.map((value) =>
      shrunk(builder, centred(builder, packed(builder, value)), limbs),
    );
    const scale = gain * Math.max(...values.map((value, at) => Math.abs(value.scale) * spans[at]));
    const pairs = values.map((value, at) => {
      const slots = new Float64Array(2 * period).fill(1, 2 * at, 2 * at + 1);
      const plain = builder.constant(slots, scale / (value.scale * spans[at]), limbs);
      return [builder.drop(value.parts[0], limbs), plain] as const;
    });
    const noises = values.map(({ noise }, at) => ({ noise, factor: 1 / spans[at] }));
    const noise = Noise.sum([...noises, Noise.bias(period / gain)]);
    const depth = Math.max(...values.map(({ depth }) => depth));
    return { parts: [builder.dot(pairs)], scale, offset: 0, low: -0.5, high: 0.5, noise, depth };
  });
}

/** A plaintext whose product with a tile has, as its real part, both planes' chosen slots. */
function selector(scheme: Scheme, grid: Grid, gain: number, { layout, tile }: Context): Uint8Array {
  const values = new Float64Array(2 * scheme.slots);
  for (const { at, count } of layout.picks(tile, grid)) {
    const plane = Math.floor(at / scheme.slots);
    for (let k = 0; k < count; k++) {
      values[2 * ((at % scheme.slots) + k * grid.step) + plane] = plane === 0 ? gain : -gain;
    }
  }
  return bytesOf(values);
}

/** Each key's rotation is repeated until it reaches the next key's. */
function sumOfSlots(builder: Builder, register: number): number {
  const steps = [...builder.scheme.keys.rotations.keys(), builder.scheme.slots];
  return steps.slice(0, -1).reduce((partial, step, at) => {
    let sum = partial;
    for (let reached = step; reached < steps[at + 1]; reached += step) {
      sum = builder.add(partial, builder.rotate(sum, step));
    }
    return sum;
  }, register);
}

function adder(scheme: Scheme, limbs: number): Program {
  const builder = new Builder(scheme);
  const wire: Wire<Uint8Array> = { pass: 0, perTile: false, depth: 0, inputs: [] };
  const sum = builder.add(builder.input("load", wire, limbs), builder.input("load", wire, limbs));
  return standalone(builder, [builder.output("store", sum)]);
}
