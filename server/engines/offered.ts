import type { EngineInfo } from "../../web/sdk/types.ts";
import { hasWheel } from "../toolchain/python.ts";
import { gpuAdapter, nativePaths } from "./rust/kind.ts";

/** From the slowest to the fastest. */
export const engineNames = ["openfhe", "native", "gpu"] as const;
export type EngineName = (typeof engineNames)[number];

export type OfferedEngine = Omit<EngineInfo, "isDefault"> & { name: EngineName };

const INSTRUCTIONS: Record<string, string> = { ifma: "AVX-512 IFMA", avx2: "AVX2" };

export const defaultEngine: EngineName = hasWheel() ? "openfhe" : "native";

let found: Promise<OfferedEngine[]> | undefined;

/** The engines that are worth running on this machine, from the slowest to the fastest. */
export function offeredEngines(): Promise<OfferedEngine[]> {
  found ??= find();
  return found;
}

async function find(): Promise<OfferedEngine[]> {
  // A build for another platform, or a driver that crashes, takes only its own engine away.
  const [[path], adapter] = await Promise.all([
    nativePaths().catch(() => []),
    gpuAdapter().catch(() => undefined),
  ]);
  const descriptions: Record<EngineName, string | false | undefined> = {
    openfhe: hasWheel() && "OpenFHE, the reference",
    native: path && `Rust, with ${INSTRUCTIONS[path] ?? "portable code"}`,
    gpu: adapter?.kind !== "software" && adapter?.name,
  };
  return engineNames.flatMap((name) => {
    const description = descriptions[name];
    return description ? [{ name, description }] : [];
  });
}
