/** The accelerator's sources, and the builds of it that have a name. Paths start at the root. */

export const TOP = "veilcast";

/** In compile order. */
export const SOURCES = [
  "veil_pkg",
  "common/veil_delay",
  "common/veil_repeater",
  "common/veil_ram",
  "common/veil_fifo",
  "arithmetic/veil_karatsuba",
  "arithmetic/veil_mod_multiplier",
  "arithmetic/veil_mod_adder",
  "arithmetic/veil_scaler",
  "transform/veil_butterfly",
  "transform/veil_twiddles",
  "transform/veil_engine",
  "random/veil_chacha",
  "random/veil_draws",
  "random/veil_errors",
  "random/veil_secret_sampler",
  "stream/veil_unpacker",
  "stream/veil_packer",
  "unit/veil_stores",
  "unit/veil_loader",
  "unit/veil_scheduler",
  "unit/veil_pad_reader",
  "unit/veil_decoder",
  "unit/veil_unloader",
  "unit/veil_unit",
  "control/veil_axi_lite",
  "control/veil_seed_history",
  "control/veil_registers",
  "veilcast",
].map((name) => `rtl/src/${name}.sv`);

export const WAIVERS = "rtl/waivers.vlt";

export interface Configuration {
  preset: "video" | "deep";
  /** The top module's parameters. A bigint has 64 bits, and a number 32. */
  parameters: Record<string, number | bigint>;
}

const VIDEO = { Preset: 1, LogN: 15, PrimeBits: 30, Root: 15589n, FinestBits: 24 };
const DEEP = { Preset: 2, LogN: 16, PrimeBits: 60, Root: 18043022392882n, FinestBits: 30 };

export const CONFIGURATIONS = {
  /** One unit that encrypts or decrypts a pixel a cycle. */
  video: {
    preset: "video",
    parameters: { ...VIDEO, EncryptLanes: 16, DecryptLanes: 16, Duplex: 0, Buffers: 3 },
  },
  /** A camera's build, which cannot decrypt. */
  "video-encryptor": {
    preset: "video",
    parameters: { ...VIDEO, EncryptLanes: 8, DecryptLanes: 0, Duplex: 0, Buffers: 3 },
  },
  /** A unit for each direction, so that both run at once. */
  "video-duplex": {
    preset: "video",
    parameters: { ...VIDEO, EncryptLanes: 8, DecryptLanes: 16, Duplex: 1, Buffers: 3 },
  },
  /** An ECP5 has the block RAM for two buffers only. Sixteen lanes fit, but crowd the router. */
  "video-ecp5": {
    preset: "video",
    parameters: { ...VIDEO, EncryptLanes: 8, DecryptLanes: 8, Duplex: 0, Buffers: 2 },
  },
  deep: {
    preset: "deep",
    parameters: { ...DEEP, EncryptLanes: 8, DecryptLanes: 8, Duplex: 0, Buffers: 2 },
  },
} as const satisfies Record<string, Configuration>;

export type ConfigurationName = keyof typeof CONFIGURATIONS;

/** Parameters as `NAME=VALUE`, which both Verilator and slang take after `-G`. */
export function overrides(parameters: Configuration["parameters"]): string[] {
  return Object.entries(parameters).map(
    ([name, value]) => `${name}=${typeof value === "bigint" ? "64'd" : ""}${value}`,
  );
}
