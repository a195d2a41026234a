import { readFile, realpath } from "node:fs/promises";
import { basename } from "node:path";
import * as library from "../index.ts";
import { Pipeline } from "../language/pipeline.ts";
import { failure } from "./errors.ts";

/** The pipelines that a TypeScript or JavaScript module exports, singly or in arrays. */
export async function loadPipelines(path: string | undefined): Promise<Pipeline[]> {
  if (path === undefined) return [];
  return evaluate(path)
    .then(pipelinesAmong)
    .catch(failure(`cannot load ${path}`));
}

/** Runs a module, and gives the values that it exports. */
async function evaluate(path: string): Promise<unknown[]> {
  const filename = await realpath(path);
  const source = await readFile(filename, "utf8");
  const { createJiti } = await import("jiti");
  const jiti = createJiti(filename, {
    fsCache: false,
    virtualModules: { "veilcast/server": library },
  });
  try {
    // Left to Node, a JavaScript file would get whichever Veilcast is installed beside it.
    const options = { filename, async: true, forceTranspile: true };
    const exports = (await jiti.evalModule(source, options)) as Record<string, unknown>;
    return [exports.default, ...Object.values(exports)];
  } catch (cause) {
    throw new Error(describeThrown(cause, filename), { cause });
  }
}

function describeThrown(thrown: unknown, filename: string): string {
  if (!(thrown instanceof Error)) return `it threw ${thrown}`;
  const [what, where = ""] = thrown.message.split(/\s*\n\s*/);
  // A syntax error gives its place on a line of its own, and other errors in their stack.
  const place = /^(.+):(\d+):\d+$/.exec(where)?.slice(1) ?? [
    filename,
    thrown.stack?.split(`${filename}:`)[1]?.match(/^\d+/)?.[0],
  ];
  const [file, line] = place as [string, string?];
  return line ? `${what} (${basename(file)}:${line})` : what;
}

function pipelinesAmong(exported: unknown[]): Pipeline[] {
  const byName = new Map<string, Pipeline>();
  for (const value of exported.flat(Number.POSITIVE_INFINITY)) {
    if (value instanceof Pipeline) {
      if ((byName.get(value.name) ?? value) !== value) {
        throw new Error(`it has two pipelines named "${value.name}"`);
      }
      byName.set(value.name, value);
    } else if (value?.constructor?.name === Pipeline.name) {
      throw new Error(
        "it imports pipelines made by another copy of Veilcast; run that copy's command",
      );
    }
  }
  if (byName.size === 0) {
    throw new Error('it exports no pipeline; write export const mine = pipeline("mine", ...)');
  }
  return [...byName.values()];
}
