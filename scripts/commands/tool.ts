import { type Environment, handOver } from "../run.ts";
import { pathWith } from "../tools/path.ts";
import { pythonToolsFolder } from "../tools/python.ts";
import { wasmEnvironment } from "../tools/rust.ts";
import { verilatorEnvironment } from "../tools/verilator.ts";

/** `npm run tool -- COMMAND ARGS...`: runs any command with the whole toolchain on the PATH. */
export async function tool([program, ...args]: string[]): Promise<void> {
  if (program === undefined) throw new Error("Usage: npm run tool -- COMMAND [ARGUMENTS...]");
  // Verilator is large, and wanted only by name.
  const env = program.startsWith("verilator") ? await verilatorEnvironment() : await toolchain();
  // npm starts scripts at the top of the checkout; relative paths mean where the user stood.
  process.chdir(process.env.INIT_CWD ?? ".");
  await handOver(program, args, env);
}

async function toolchain(): Promise<Environment> {
  const wasm = await wasmEnvironment();
  return { ...wasm, PATH: pathWith([await pythonToolsFolder()], wasm.PATH) };
}
