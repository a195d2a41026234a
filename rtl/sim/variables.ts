import { readFile } from "node:fs/promises";
import { join } from "node:path";

const INSTANCE = /^\s+(Vdesign_\w+)\s+(TOP\w*);$/gm;
const MEMBER = /^\s+(?:[CSIQ]Data|VlWide|VlUnpacked|Vdesign_\w+__struct).* (\w+);$/gm;
const OUTPUT = /^\s+VL_OUT\w*\((\w+),/gm;
/** Verilator's own counters and temporaries, which no chip would have. */
const ARTEFACT = /(^|_)_V[a-z]/;

/** Every register, RAM and net that a Verilated model keeps, as a member of its symbol table. */
export async function listVariables(folder: string): Promise<string[]> {
  const header = (name: string): Promise<string> => readFile(join(folder, `${name}.h`), "utf8");
  const variables: string[] = [];
  for (const [, module, instance] of (await header("Vdesign__Syms")).matchAll(INSTANCE)) {
    const text = await header(module);
    for (const [, member] of [...text.matchAll(MEMBER), ...text.matchAll(OUTPUT)])
      if (!ARTEFACT.test(member)) variables.push(`${instance}.${member}`);
  }
  return variables;
}

/** A variable's name as the design's hierarchy spells it. */
export function pathOf(variable: string): string {
  return variable
    .replaceAll("__PVT__", "")
    .replaceAll("__BRA__", "[")
    .replaceAll("__KET__", "]")
    .replaceAll(/__(DOT__)?/g, ".")
    .replace(/^TOP\./, "");
}
