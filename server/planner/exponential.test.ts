import { expect, test } from "vitest";
import { PlaintextEngine } from "../engines/plaintext/engine.ts";
import { aligned, bytesOf, loadScheme } from "../scheme.ts";
import { Builder } from "./builder.ts";
import { Exponential } from "./exponential.ts";
import { MASK_ERROR, MID_GREY } from "./finish.ts";

test("holds over the whole range that a sparse secret allows, in nine products", async () => {
  const scheme = await loadScheme();
  const [builder, exponential, scale] = [new Builder(scheme), new Exponential(16), 2 ** 33];
  const result = exponential.apply(builder, { register: builder.input("load", 14), scale });
  builder.output("store", result.register);
  const program = builder.finish();
  expect(program.operations.filter(({ op }) => op === "multiply")).toHaveLength(9);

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
  expect(MID_GREY * Math.max(...errors)).toBeLessThan(MASK_ERROR.approximation);
});
