import { Argument, Command, InvalidArgumentError } from "commander";
import { CONFIGURATIONS, type ConfigurationName } from "../../rtl/design.ts";
import { FAULTS, plantFaults } from "../../rtl/sim/faults.ts";
import { runSuite } from "../../rtl/sim/suite.ts";
import { build } from "./build.ts";

interface RunOptions {
  samples?: number;
  bits?: [number, number];
  live?: true;
  turns?: true;
  stalls?: true;
  seed: number;
}

/** `npm run rtl -- COMMAND`: works with the simulated accelerator. */
export async function rtl(args: string[]): Promise<void> {
  await build(["wasm"]);
  // These import the built core and a native addon, which no other command should need.
  const { OPERATIONS, Trial } = await import("../../rtl/sim/trial.ts");
  const { nativeModel } = await import("../../rtl/sim/native.ts");
  const program = new Command("npm run rtl --");

  program
    .command("run")
    .description("run one command on random data, and compare the result with the core's")
    .addArgument(new Argument("<configuration>").choices(Object.keys(CONFIGURATIONS)))
    .addArgument(new Argument("<operation>").choices(OPERATIONS))
    .option("--samples <n>", "default: one full ciphertext", wholeNumber)
    .option("--bits <b0,b1>", "the widths of c0 and c1", (text) =>
      `${text},16`.split(",", 2).map(wholeNumber),
    )
    .option("--live", "the live lane, and not the boot lane")
    .option("--turns", "32-bit turns, and not bytes")
    .option("--stalls", "stall every channel at random")
    .option("--seed <n>", "decides keys, data and stalls", wholeNumber, 1)
    .action(async (name: ConfigurationName, operation, options: RunOptions) => {
      const { bits, stalls, seed, ...job } = options;
      const trial = await Trial.open(await nativeModel(name), name, seed);
      if (stalls) trial.stall(seed);
      const { cycles } = trial.run({ operation, ...job, ...(bits && { widths: bits }) });
      console.log(`The same bytes as the core, in ${cycles.toLocaleString("en")} cycles.`);
    });

  program
    .command("test")
    .description("run the unit benches and the whole-design tests, and print their line coverage")
    .option("--toggles", "count toggles too, which takes about ten minutes")
    .action(runSuite);

  program
    .command("faults")
    .description("plant faults in a copy of the design, and show that the benches fail")
    .addArgument(new Argument("[name...]", "default: all").choices(Object.keys(FAULTS)))
    .action(plantFaults);

  await program.parseAsync(args, { from: "user" });
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
