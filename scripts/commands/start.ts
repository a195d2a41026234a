import { COMMAND } from "../build/node.ts";
import { handOver } from "../run.ts";
import { buildEssentials } from "./build.ts";

/** `npm start [-- OPTIONS]`: builds, then runs `veilcast serve`. */
export async function start(args: string[]): Promise<void> {
  await buildEssentials();
  await handOver(process.execPath, [COMMAND, "serve", ...args]);
}
