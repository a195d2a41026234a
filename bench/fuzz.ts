import { fuzzCore } from "./fuzz/core.ts";
import type { Tally } from "./fuzz/tally.ts";
import { type Target as FuzzTarget, fuzzTarget, TARGETS } from "./fuzz/targets.ts";
import { format, table, targets } from "./report.ts";

const MILLION = 1_000_000;

/** The long run of the fuzzers. `FUZZ_SEED` chooses other inputs. */
export async function fuzz(): Promise<void> {
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  const core = await fuzzCore(MILLION, seed);
  table(
    ["Message", "Preset", "Inputs", "Accepted", "Then used", "Most bytes to parse", "To use"],
    core.map(({ kind, preset, counts }) => [kind, preset, ...counts]),
  );

  const tallies = {} as Record<FuzzTarget, Tally>;
  const rows: (string | number)[][] = [];
  for (const name of Object.keys(TARGETS) as FuzzTarget[]) {
    const start = process.cpuUsage();
    tallies[name] = await fuzzTarget(name, TARGETS[name].long, seed);
    const [{ user, system }, { target, inputs, seen }] = [process.cpuUsage(start), tallies[name]];
    const outcomes = Object.entries(seen).sort(([, a], [, b]) => b - a);
    console.log(`\n${target}: ${outcomes.map(([what, n]) => `${what} ${format(n)}`).join(", ")}`);
    rows.push([target, inputs, (user + system) / 1e6]);
  }
  table(["Target", "Inputs", "CPU seconds"], rows);

  const faults = Object.values(tallies).flatMap(({ target, faults }) =>
    faults.map((fault) => `${target}, ${fault}`),
  );
  for (const fault of faults) console.error(`\n${fault}`);
  const { socket, conversations } = tallies;
  targets([
    ["Inputs in Rust", core.reduce((sum, { counts }) => sum + counts[0], 0), "at least", MILLION],
    ["Inputs to the server, both ways", socket.inputs + conversations.inputs, "at least", MILLION],
    ["Kinds of fault", faults.length, "at most", 0],
  ]);
  if (faults.length > 0) process.exitCode = 1;
}
