import { expect, test } from "vitest";
import { PlaintextEngine } from "../../engines/plaintext/engine.ts";
import { aligned, bytesOf, loadScheme } from "../../scheme.ts";
import { Builder } from "./builder.ts";
import { Exponential } from "./exponential.ts";
import { standalone } from "./link.ts";
import { TUNING } from "./tuning.ts";

test.each(["video", "deep"])(
  "holds over the whole range that a sparse secret allows, on %s",
  async (preset) => {
    const [scheme, { squarings, inputScale: scale, maskError }] = [
      await loadScheme(preset),
      TUNING[preset],
    ];
    const [builder, exponential] = [new Builder(scheme), new Exponential(16, squarings)];
    const register = builder.input("load", { inputs: [] }, scheme.chain.length - 2);
    const result = exponential.apply(builder, { register, scale });
    const program = standalone(builder, [builder.output("store", result.register)]);
    expect(program.operations.filter(({ op }) => op === "multiply")).toHaveLength(5 + squarings);

    const points = Array.from(
      { length: scheme.slots },
      (_, at) => (32 * at) / (scheme.slots - 1) - 16,
    );
    const input = Float64Array.from(points.flatMap((t) => [t * exponential.inputUnit * scale, 0]));
    const { outputs } = await new PlaintextEngine(scheme, []).run({
      program,
      inputs: [bytesOf(input)],
    });
    const got = new Float64Array(aligned(outputs[0])).map((raw) => raw / result.scale);
    const errors = points.map((t, at) =>
      Math.hypot(
        got[2 * at] - Math.cos(2 * Math.PI * t),
        got[2 * at + 1] - Math.sin(2 * Math.PI * t),
      ),
    );
    expect(Math.max(...errors)).toBeLessThan(maskError.approximation);
  },
);
