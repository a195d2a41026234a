import { PlaintextEngine } from "../engines/plaintext/engine.ts";
import { maskPlan } from "../planner/boot/mask.ts";
import { TUNING } from "../planner/boot/tuning.ts";
import { aligned, bytesOf } from "../scheme.ts";
import { KEY_SEED } from "./known-key.ts";
import { coefficientOf, secretsOf, timesSecret } from "./reference.ts";

/** A plaintext engine that takes masks from their definition, since running their program is slow. */
export function idealMaskEngine(scheme) {
  const { degree } = scheme;
  const { sparse } = secretsOf(KEY_SEED, scheme.name);
  const { program, scale } = maskPlan(scheme);
  const order = Int32Array.from({ length: degree }, (_, at) => coefficientOf(at, degree));
  const radians = (2 * Math.PI) / 2 ** TUNING[scheme.name].raisedBits;

  function mask(raised) {
    const both = new BigInt64Array(aligned(raised));
    const pad = timesSecret(both.subarray(-degree), sparse);
    const c0 = both.length > degree && both;
    const slots = new Float64Array(2 * degree);
    order.forEach((from, at) => {
      const angle = radians * (pad[from] + (c0 ? Number(c0[from]) : 0));
      slots[2 * at] = scale * Math.cos(angle);
      slots[2 * at + 1] = scale * Math.sin(angle);
    });
    return [slots.subarray(0, degree), slots.subarray(degree)].map(bytesOf);
  }

  return new (class extends PlaintextEngine {
    async run(task) {
      if (task.program !== program) return super.run(task);
      // A program of no operations takes its turn, and reports its time and progress, as any other.
      const { ms } = await super.run({ ...task, program: { operations: [] } });
      return { outputs: mask(task.inputs[0]), ms };
    }
  })(scheme, sparse);
}
