import { Key, Preset } from "#wasm";
import { parsing } from "./errors.ts";

/** The key that these bytes hold, under a preset. It wipes the bytes, whatever they hold. */
export function restoreKey(stored: Uint8Array, presetName = "video"): Key {
  let preset: Preset | undefined;
  try {
    preset = parsing(`The preset "${presetName}"`, () => new Preset(presetName));
    return Key.restore(preset, stored);
  } finally {
    stored.fill(0);
    preset?.free();
  }
}
