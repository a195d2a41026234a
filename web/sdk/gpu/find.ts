// Apart from device.ts, whose types need WebGPU's, which users' compilers may lack.
import type { GpuInfo } from "../types.ts";
import { findAdapter, noGpu } from "./device.ts";

/** What the `webgpu` backend would run on. Rejects with `no-gpu` if there is nothing. */
export async function findGpu(): Promise<GpuInfo> {
  const { name, software } = await findAdapter().catch(noGpu);
  return { name: name || "unnamed", software };
}
