import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { fingerprint } from "../../scripts/build/fingerprint.ts";
import { ROOT } from "../../scripts/root.ts";
import { run } from "../../scripts/run.ts";
import { nextpnr } from "../../scripts/tools/nextpnr.ts";
import { yosys } from "../../scripts/tools/yosys.ts";
import { announce } from "../../server/toolchain/announce.ts";
import { CONFIGURATIONS, type ConfigurationName, overrides, SOURCES, TOP } from "../design.ts";
import { type Area, areaOf } from "./cells.ts";

const HARNESS = "rtl/synthesis/veil_harness.sv";
const INPUTS = [
  ...SOURCES,
  HARNESS,
  "rtl/design.ts",
  "rtl/synthesis/synthesise.ts",
  "scripts/tools/{yosys,nextpnr}.ts",
];

export const ECP5 = {
  name: "LFE5U-85F, speed grade 8",
  options: ["--85k", "--speed", "8", "--package", "CABGA381"],
};

export interface Layout {
  megahertz: number;
  /** By the name of a kind of site. */
  sites: Record<string, { used: number; available: number }>;
}

/** What a configuration takes of a 7-series FPGA, as Yosys maps it. */
export async function xilinxArea(name: ConfigurationName): Promise<Area> {
  const report = await cachedReport(`${name}-xc7`, `synthesising ${name}`, (folder) =>
    runYosys(name, TOP, SOURCES, [
      "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf",
      `tee -q -o ${folder}/report.json stat -json`,
    ]),
  );
  return areaOf(report.design.num_cells_by_type);
}

/** Places and routes a configuration on an ECP5, with registers on all its ports. */
export async function ecp5Layout(name: ConfigurationName, goalMegahertz: number): Promise<Layout> {
  const label = `${name}-ecp5-${goalMegahertz}`;
  const report = await cachedReport(label, `placing and routing ${name}`, async (folder) => {
    const script = [`synth_ecp5 -json ${folder}/netlist.json`];
    await runYosys(name, "veil_harness", [...SOURCES, HARNESS], script);
    const timing = ["--freq", String(goalMegahertz), "--timing-allow-fail"];
    // On a chip this full, the default placer leaves far longer wires.
    const placing = ["--placer", "static", "--seed", "1"];
    const files = ["--json", "netlist.json", "--report", "report.json", "--log", "nextpnr.log"];
    await execa(await nextpnr(), [...ECP5.options, ...timing, ...placing, "--quiet", ...files], {
      cwd: join(ROOT, folder),
    });
  });
  const [clock] = Object.values<{ achieved: number }>(report.fmax);
  return { megahertz: clock.achieved, sites: report.utilization };
}

async function runYosys(
  name: ConfigurationName,
  top: string,
  sources: string[],
  commands: string[],
): Promise<void> {
  const parameters = overrides(CONFIGURATIONS[name].parameters).map((each) => `-G ${each}`);
  const read = ["read_slang --ignore-assertions --top", top, ...parameters, ...sources].join(" ");
  await run(await yosys(), ["-q", "-p", [read, ...commands].join("; ")]);
}

/** These runs take minutes, so each keeps its `report.json` until one of its inputs changes. */
async function cachedReport(label: string, doing: string, make: (folder: string) => Promise<void>) {
  // Relative, as a Yosys script cannot quote every path.
  const folder = `target/synthesis/${label}`;
  const [stampFile, stamp] = [join(ROOT, folder, "stamp"), await fingerprint(ROOT, INPUTS)];
  if (!existsSync(stampFile) || (await readFile(stampFile, "utf8")) !== stamp) {
    announce(`${doing}, in ${folder}`);
    await rm(join(ROOT, folder), { recursive: true, force: true });
    await mkdir(join(ROOT, folder), { recursive: true });
    await make(folder);
    await writeFile(stampFile, stamp);
  }
  return JSON.parse(await readFile(join(ROOT, folder, "report.json"), "utf8"));
}
