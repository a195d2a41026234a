import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const MAIN = fileURLToPath(new URL("../../../dist/server/cli/main.js", import.meta.url));

/** Runs the built command to its end. */
export async function veilcast(args, options) {
  const { exitCode, stdout, stderr } = await execa(process.execPath, [MAIN, ...args], {
    reject: false,
    ...options,
  });
  return { code: exitCode, stdout, stderr };
}
