import { handOver } from "../run.ts";
import { pathWith } from "../tools/path.ts";
import { pythonToolsFolder } from "../tools/python.ts";
import { wasmEnvironment } from "../tools/rust.ts";

/** `npm run tool -- COMMAND ARGS...`: runs any command with the whole toolchain on the PATH. */
export async function tool([program, ...args]: string[]): Promise<void> {
  if (program === undefined) throw new Error("Usage: npm run tool -- COMMAND [ARGUMENTS...]");
  const wasm = await wasmEnvironment();
  const python = await pythonToolsFolder();
  // npm starts scripts at the top of the checkout; relative paths mean where the user stood.
  process.chdir(process.env.INIT_CWD ?? ".");
  await handOver(program, args, { ...wasm, PATH: pathWith([python], wasm.PATH) });
}
