import { handOver } from "../run.ts";
import { benchmarkNode } from "../tools/node.ts";
import { build } from "./build.ts";

/** `npm run bench [-- NAME...]`: builds, then runs the benchmarks. */
export async function bench(names: string[]): Promise<void> {
  await build();
  await handOver(await benchmarkNode(), ["dist/bench/main.js", ...names]);
}
