import instantiate, * as tfhe from "tfhe";
import type { TfheModule } from "../peers/tfhe.ts";
import { type Measurements, measure, type Setting } from "./measure.ts";

export async function measureHere(setting: Setting): Promise<Measurements> {
  await instantiate();
  // The two packages' classes are alike, but their private constructors make them distinct types.
  return measure(setting, "tfhe", tfhe as unknown as TfheModule);
}
