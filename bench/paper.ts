import { presetNames } from "../server/scheme.ts";
import { drawCosts, drawFrameRates } from "./paper/charts.ts";
import { type Measured, VALUES } from "./paper/contender.ts";
import { preset } from "./paper/presets.ts";
import { TECHNIQUES } from "./paper/published.ts";
import { variants } from "./paper/variants.ts";
import { picture } from "./pictures.ts";
import { format, table } from "./report.ts";
import { race, timed } from "./timing.ts";

/** The paper's comparison of techniques, in Wasm on one thread, beside its own figures. */
export async function paper(): Promise<void> {
  const { data } = picture("noise", 256, VALUES / 256);
  const contenders = await variants(data);
  for (const name of presetNames.toReversed()) {
    for (const publicKey of [true, false]) contenders.push(await preset(name, publicKey, data));
  }
  const encrypts = await race(contenders.map(({ encrypt }) => timed(encrypt)));
  const decrypts = await race(contenders.map(({ decrypt }) => timed(decrypt)));
  const rows: Measured[] = contenders.map((contender, at) => ({
    ...contender,
    encryptMs: encrypts[at],
    decryptMs: decrypts[at],
  }));

  table(
    [
      `${format(VALUES)} values`,
      "Encrypt, ms",
      "Decrypt, ms",
      "Up, MB",
      "Down, MB",
      "The paper: ms",
      "The paper: MB",
    ],
    rows.map(({ name, encryptMs, decryptMs, bytesUp, bytesDown }, at) => [
      name,
      encryptMs,
      decryptMs,
      bytesUp / 1e6,
      bytesDown / 1e6,
      TECHNIQUES.at(at)?.ms.join(" + ") ?? "",
      TECHNIQUES.at(at)?.megabytes.join(" + ") ?? "",
    ]),
  );
  const [techniques, presets] = [rows.slice(0, TECHNIQUES.length), rows.slice(TECHNIQUES.length)];
  await drawCosts(techniques, presets);
  // The lines of `deep` would lie on top of others.
  const video = presets.filter(({ name }) => name.includes("video"));
  await drawFrameRates(techniques[0], techniques[techniques.length - 1], video);
}
