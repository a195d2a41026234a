import { availableParallelism, cpus } from "node:os";
import { execaNode } from "execa";
import { accuracy } from "./accuracy.ts";
import { boot } from "./boot.ts";
import { client } from "./client.ts";
import { conference } from "./conference.ts";
import { files } from "./files.ts";
import { fuzz } from "./fuzz.ts";
import { gpu } from "./gpu.ts";
import { live } from "./live.ts";
import { memory } from "./memory.ts";
import { page } from "./page.ts";
import { paper } from "./paper.ts";
import { queue } from "./queue.ts";
import { realtime } from "./realtime.ts";
import { rtl } from "./rtl.ts";
import { soak } from "./soak.ts";

const BENCHMARKS: Record<string, () => Promise<void>> = {
  client,
  gpu,
  paper,
  live,
  files,
  boot,
  queue,
  realtime,
  memory,
  page,
  conference,
  soak,
  accuracy: () => accuracy("openfhe"),
  "accuracy-native": () => accuracy("native"),
  rtl,
  fuzz,
};

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown.length > 0) {
  console.error(
    `There is no benchmark ${unknown.join(", ")}. Choose from ${Object.keys(BENCHMARKS).join(", ")}.`,
  );
  process.exit(2);
}
if (asked.length === 1) {
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`;
  console.log(`\n## ${asked[0]}: ${machine}`);
  await BENCHMARKS[asked[0]]();
} else {
  // A process each, or one benchmark's memory would hide the next one's peak.
  for (const name of asked.length > 0 ? asked : Object.keys(BENCHMARKS))
    await execaNode(process.argv[1], [name], { stdio: "inherit", ipc: false });
}
