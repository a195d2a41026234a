import { cp, mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../../scripts/root.ts";
import { select } from "../../scripts/select.ts";
import { announce } from "../../server/toolchain/announce.ts";

interface Fault {
  file: string;
  /** Text that the file holds once, and what takes its place. */
  sound: string;
  faulty: string;
}

/** Each is small, and most strike rarely. */
export const FAULTS: Record<string, Fault> = {
  // One entry of one ROM has its lowest bit flipped.
  "wrong-twiddle": {
    file: "transform/veil_twiddles.sv",
    sound: "initial high_rom[i] = Entry;",
    faulty: "initial high_rom[i] = Entry ^ K'(i == 5);",
  },
  // A sum from q up to 2^K stays as it is, which on `video` is one in 4,096.
  "missed-reduction": {
    file: "arithmetic/veil_mod_adder.sv",
    sound: "raw_q[K] : !wrapped[K];",
    faulty: "raw_q[K] : !wrapped[K] && raw_q[K];",
  },
  // An output beat is lost, but only while the stream is held back, and one time in 256.
  "dropped-beat": {
    file: "stream/veil_packer.sv",
    sound: ".push_i (push_q),",
    faulty: ".push_i (push_q && (tready_i || beat_q.data[7:0] != '0)),",
  },
  // A queue takes more than it can hold, which its assertion forbids.
  "overfull-queue": {
    file: "common/veil_fifo.sv",
    sound: "< Depth - Margin - 1;",
    faulty: "< Depth + Margin;",
  },
  // The wipe passes over one row in two of the polynomials' RAM.
  "partial-wipe": {
    file: "unit/veil_stores.sv",
    sound: "wipe_i ? sweep_q + 1'b1 : '0;",
    faulty: "wipe_i ? sweep_q + address_t'(2) : '0;",
  },
};

/** Vitest's filters for each kind of bench. One build of the whole design is enough. */
const BENCHES = {
  "unit benches": ["rtl/unit"],
  "whole design": ["rtl/tests", "--testNamePattern", "video-duplex", "--bail", "1"],
};

const COPY = join(ROOT, "target/rtl/faulty");
const COPIED = ["rtl", "scripts", "server", "web", "package.json", "vitest.config.ts"];
const SHARED = ["node_modules", "dist"];

interface VitestReport {
  testResults: {
    assertionResults: { status: string; fullName: string; failureMessages: string[] }[];
  }[];
}

/** Plants each fault in a copy of the checkout, and throws unless the benches fail there. */
export async function plantFaults(names: readonly string[]): Promise<void> {
  const unnoticed: string[] = [];
  for (const [name, fault] of select(FAULTS, names)) {
    announce(`planting ${name}`);
    await copyWith(fault);
    let noticed = false;
    for (const [kind, filter] of Object.entries(BENCHES)) {
      const failures = await failuresOf(filter);
      console.log(`${name}, ${kind}: ${failures.length === 0 ? "passed" : "FAILED"}`);
      for (const failure of failures) console.log(`  ${failure}`);
      noticed ||= failures.length > 0;
    }
    if (!noticed) unnoticed.push(name);
  }
  await rm(COPY, { recursive: true });
  if (unnoticed.length > 0) throw new Error(`No bench noticed ${unnoticed.join(", ")}.`);
}

async function copyWith({ file, sound, faulty }: Fault): Promise<void> {
  await rm(COPY, { recursive: true, force: true });
  await mkdir(COPY, { recursive: true });
  for (const path of COPIED) await cp(join(ROOT, path), join(COPY, path), { recursive: true });
  for (const path of SHARED) await symlink(join(ROOT, path), join(COPY, path));
  const source = join(COPY, "rtl/src", file);
  const parts = (await readFile(source, "utf8")).split(sound);
  if (parts.length !== 2) throw new Error(`${basename(file)} must hold "${sound}" once.`);
  await writeFile(source, parts.join(faulty));
}

/** Each test that fails in the copy, with its reason. A design that does not compile throws. */
async function failuresOf(filter: readonly string[]): Promise<string[]> {
  const report = join(COPY, "report.json");
  const options = ["--project", "rtl", "--reporter", "json", "--outputFile", report];
  const { failed, all } = await execa("vitest", ["run", ...options, ...filter], {
    cwd: COPY,
    reject: false,
    all: true,
  });
  const { testResults }: VitestReport = JSON.parse(await readFile(report, "utf8"));
  const failures = testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .filter(({ status }) => status === "failed")
    .map(({ fullName, failureMessages }) => `${fullName}: ${failureMessages[0].split("\n")[0]}`);
  if ((failed && failures.length === 0) || failures.some((text) => text.includes("ExecaError")))
    throw new Error(`The benches did not run:\n${all}`);
  return failures;
}
