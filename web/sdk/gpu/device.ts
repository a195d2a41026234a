import { wasmSource, webGpu } from "#platform";
import type * as Kernels from "#wasm-gpu";
import { VeilcastError } from "../errors.ts";
import type { GpuInfo } from "../types.ts";

/** A platform's WebGPU. */
export interface WebGpu {
  gpu: GPU;
  /** Runs `call` where it finds `navigator.gpu`. */
  lend<T>(call: () => T): T;
}

export interface Adapter extends GpuInfo {
  /** Loads the GPU module, which nothing else does, and opens a device. */
  open(): Promise<Gpu>;
}

export interface Gpu {
  kernels: typeof Kernels;
  device: Kernels.Device;
  /** Dawn lasts only as long as something refers to this. */
  platform: WebGpu;
}

/** Not every implementation marks these as fallbacks. */
const SOFTWARE = /swiftshader|llvmpipe|lavapipe|basic render/i;

let loading: Promise<typeof Kernels> | undefined;

export function noGpu(cause: unknown): never {
  throw VeilcastError.from(cause, "no-gpu", "The webgpu backend needs WebGPU");
}

/** The adapter that the kernels would run on. Throws, with the reason, if there is none. */
export async function findAdapter(): Promise<Adapter> {
  const platform = await webGpu();
  const adapter = await platform.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) throw new Error("there is no adapter");
  const { vendor, architecture, device, description, isFallbackAdapter } = adapter.info;
  const name = [vendor, architecture, device, description].filter(Boolean).join(" ");
  return {
    name,
    software: isFallbackAdapter || SOFTWARE.test(name),
    async open() {
      const kernels = await loadKernels();
      return { kernels, device: await platform.lend(() => kernels.Device.open()), platform };
    },
  };
}

function loadKernels(): Promise<typeof Kernels> {
  loading ??= import("#wasm-gpu")
    .then(async (kernels) => {
      await kernels.default({ module_or_path: wasmSource("#wasm-gpu") });
      return kernels;
    })
    .catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
  return loading;
}
