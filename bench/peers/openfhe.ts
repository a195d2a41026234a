import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { OPENFHE_ENVIRONMENT } from "../../server/engines/openfhe/kind.ts";
import { openfhePython } from "../../server/toolchain/python.ts";

export interface StockBootstrap {
  values: number;
  ms: number;
  freeLevels: number;
  bits: number;
  peakBytes: number;
}

/** OpenFHE's own bootstrap on one thread, with the allocator settings that our workers get. */
export async function stockBootstrap(): Promise<StockBootstrap> {
  const script = fileURLToPath(new URL("openfhe_bootstrap.py", import.meta.url));
  const { stdout } = await execa(await openfhePython(), ["-I", script], {
    env: OPENFHE_ENVIRONMENT,
  });
  return JSON.parse(stdout);
}
