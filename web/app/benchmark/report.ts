import { formatBytes, formatDuration, formatShape, UNMEASURED } from "../view/format.ts";
import { type Findings, SHAPES } from "./trial.ts";

/** A label and a value for each measurement, made or not. */
export function linesOf({ frames, keys }: Findings): [string, string][] {
  const frameLines = SHAPES.flatMap((shape, at) =>
    (["Encrypt", "Decrypt"] as const).map((step): [string, string] => {
      const [label, times] = [`${step} ${formatShape(shape)}`, frames.at(at)];
      if (!times) return [label, UNMEASURED];
      const ms = step === "Encrypt" ? times.encryptMs : times.decryptMs;
      return [label, times.exact ? formatDuration(ms) : "wrong result"];
    }),
  );
  const size = keys ? `${formatBytes(keys.bytes)} of keys` : "keys";
  return [...frameLines, [`Make and send ${size}`, keys ? formatDuration(keys.ms) : UNMEASURED]];
}
