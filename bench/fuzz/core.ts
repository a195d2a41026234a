import { execa } from "execa";
import { rustEnvironment } from "../../scripts/tools/rust.ts";
import { CHECKOUT } from "../checkout.ts";

export interface CoreTally {
  kind: string;
  preset: string;
  /** Inputs, those accepted, those then used, and the most bytes held to parse one and to use one. */
  counts: number[];
}

/** Runs the fuzzer among the core's tests, whose profile checks every overflow. A fault throws. */
export async function fuzzCore(inputs: number, seed: number): Promise<CoreTally[]> {
  const env = { ...(await rustEnvironment()), FUZZ_INPUTS: `${inputs}`, FUZZ_SEED: `${seed}` };
  const { stdout } = await execa({ cwd: CHECKOUT, env, stderr: "inherit" })`cargo test
    --package veilcast-core --test core --locked --quiet -- fuzz:: --nocapture`;
  return [...stdout.matchAll(/^fuzzed (.+)$/gm)]
    .map(([, line]) => line.split(" "))
    .sort()
    .map(([kind, preset, ...counts]) => ({ kind, preset, counts: counts.map(Number) }));
}
