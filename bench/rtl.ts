import { CONFIGURATIONS, type ConfigurationName } from "../rtl/design.ts";
import { nativeModel } from "../rtl/sim/native.ts";
import { type Job, Trial } from "../rtl/sim/trial.ts";
import type { Area } from "../rtl/synthesis/cells.ts";
import { ECP5, ecp5Layout, xilinxArea } from "../rtl/synthesis/synthesise.ts";
import { NEXTPNR_VERSION } from "../scripts/tools/nextpnr.ts";
import { YOSYS_VERSION } from "../scripts/tools/yosys.ts";
import { table, targets } from "./report.ts";

/** The paper's Kintex-7 design, by Vivado: 3.78 ms and 2.64 ms at 190 MHz. */
const PAPER = {
  area: { luts: 31_421, flipFlops: 34_887, dsps: 204, blockRams: 326 },
  encryptCycles: 3.78 * 190_000,
  decryptCycles: 2.64 * 190_000,
};

const FULL_HD = { pixels: 1920 * 1080, megahertz: 125 };
const ON_ECP5: ConfigurationName = "video-ecp5";
const SYNTHESISED = ["video-encryptor", "video", "video-duplex", "deep"] as const;

/** Ciphertexts to fill the pipeline, and then to time. */
const [WARM, TIMED] = [4, 60];

const ENCRYPT = { operation: "encrypt", widths: [12, 16] } satisfies Job;
const ENCRYPT_PUBLIC = { operation: "encrypt-public" } satisfies Job;
const DECRYPT = { operation: "decrypt", widths: [11, 17] } satisfies Job;
const DECRYPT_WHOLE = { operation: "decrypt", widths: [60, 60], live: true } satisfies Job;

interface Pace {
  /** From a command to its last beat, for one ciphertext. */
  latency: number;
  /** For each further ciphertext of a long command. */
  period: number;
  samplesPerCycle: number;
}

/** The accelerator's cycles in simulation, its area, and its clock after place and route. */
export async function rtl(): Promise<void> {
  const rows: (string | number)[][] = [];
  const time = async (name: ConfigurationName, job: Job): Promise<Pace> => {
    const pace = await paceOf(name, job);
    rows.push([name, job.operation, pace.latency, pace.period, pace.samplesPerCycle]);
    return pace;
  };
  const camera = await time("video-encryptor", ENCRYPT);
  await time("video-encryptor", ENCRYPT_PUBLIC);
  const videoEncrypt = await time("video", ENCRYPT);
  await time("video", ENCRYPT_PUBLIC);
  const videoDecrypt = await time("video", DECRYPT);
  const onEcp5 = [await time(ON_ECP5, ENCRYPT), await time(ON_ECP5, DECRYPT)];
  await time("deep", ENCRYPT);
  const deepEncrypt = await time("deep", ENCRYPT_PUBLIC);
  const deepDecrypt = await time("deep", DECRYPT_WHOLE);
  rows.push(["The paper", "encrypt-public", PAPER.encryptCycles, "", ""]);
  rows.push(["The paper", "decrypt", PAPER.decryptCycles, "", ""]);
  table(["Verilator", "Job", "Latency, cycles", "Cycles a ciphertext", "Samples a cycle"], rows);

  const areas: Record<string, Area> = {};
  for (const name of SYNTHESISED) areas[name] = await xilinxArea(name);
  table(
    [`Yosys ${YOSYS_VERSION}, 7 series`, "LUTs", "Flip-flops", "DSPs", "Block RAMs"],
    Object.entries({ ...areas, "The paper, by Vivado": PAPER.area }).map(([name, area]) => [
      name,
      area.luts,
      area.flipFlops,
      area.dsps,
      String(area.blockRams),
    ]),
  );

  targets([
    ["video-encryptor: pixels a cycle", camera.samplesPerCycle, "at least", 1],
    ["video-encryptor: DSPs", areas["video-encryptor"].dsps, "at most", PAPER.area.dsps / 3 - 1],
    ["video: pixels a cycle, encrypting", videoEncrypt.samplesPerCycle, "at least", 1],
    ["video: pixels a cycle, decrypting", videoDecrypt.samplesPerCycle, "at least", 1],
    ["deep: cycles a ciphertext, encrypting", deepEncrypt.period, "at most", 350_000],
    ["deep: cycles a ciphertext, decrypting", deepDecrypt.period, "at most", 245_000],
    ["deep: DSPs", areas.deep.dsps, "at most", PAPER.area.dsps],
    ["deep: block RAMs", areas.deep.blockRams, "at most", PAPER.area.blockRams],
  ]);

  const { megahertz, sites } = await ecp5Layout(ON_ECP5, FULL_HD.megahertz);
  const share = (site: string): string => `${sites[site].used} of ${sites[site].available}`;
  const [encrypting, decrypting] = onEcp5.map(
    (pace) => (megahertz * 1e6 * pace.samplesPerCycle) / FULL_HD.pixels,
  );
  table(
    [`nextpnr ${NEXTPNR_VERSION}, ${ECP5.name}`, ON_ECP5],
    [
      ["LUTs", share("TRELLIS_COMB")],
      ["Flip-flops", share("TRELLIS_FF")],
      ["Multipliers", share("MULT18X18D")],
      ["Block RAMs", share("DP16KD")],
      ["Clock, MHz", megahertz],
      ["Grey 1080p frames a second, encrypting", encrypting],
      ["Grey 1080p frames a second, decrypting", decrypting],
    ],
  );
  console.log("\nNothing here has run on a board.");
}

/** No stream stalls, and every run must give the core's bytes. */
async function paceOf(name: ConfigurationName, job: Job): Promise<Pace> {
  const degree = 2 ** CONFIGURATIONS[name].parameters.LogN;
  const model = await nativeModel(name);
  const cyclesFor = async (ciphertexts: number): Promise<number> => {
    // The same seeds each time, so that the runs differ only in their length.
    const trial = await Trial.open(model, name);
    const { cycles } = trial.run({ ...job, samples: ciphertexts * degree });
    trial.close();
    return cycles;
  };
  const period = ((await cyclesFor(WARM + TIMED)) - (await cyclesFor(WARM))) / TIMED;
  return { latency: await cyclesFor(1), period, samplesPerCycle: degree / period };
}
