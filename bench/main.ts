import { availableParallelism, cpus } from "node:os";
import { accuracy } from "./accuracy.ts";
import { boot } from "./boot.ts";
import { client } from "./client.ts";
import { gpu } from "./gpu.ts";
import { live } from "./live.ts";
import { paper } from "./paper.ts";

const BENCHMARKS: Record<string, () => Promise<void>> = {
  client,
  gpu,
  paper,
  live,
  boot,
  accuracy,
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(
    `There is no benchmark ${unknown.join(", ")}. Choose from ${Object.keys(BENCHMARKS).join(", ")}.`,
  );
  process.exit(2);
}
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const name of asked.length > 0 ? asked : Object.keys(BENCHMARKS)) {
  console.log(`\n## ${name}`);
  await BENCHMARKS[name]();
}
