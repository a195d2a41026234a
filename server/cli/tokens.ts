import { readFile } from "node:fs/promises";
import { failure } from "./errors.ts";

/** From a file, one on each line, or else the environment. An argument would show in `ps`. */
export async function readTokens(path: string | undefined): Promise<string[]> {
  const text = path
    ? await readFile(path, "utf8").catch(failure(`cannot read ${path}`))
    : (process.env.VEILCAST_TOKEN ?? "");
  const tokens = text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  if (path && tokens.length === 0) throw new Error(`${path} holds no token`);
  if (text.includes("\0")) throw new Error(`${path} is not UTF-8 text`);
  return tokens;
}
