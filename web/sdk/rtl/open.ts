import { VeilcastError } from "../errors.ts";
import type { Board } from "./board.ts";

/** Loads the driver and the simulated accelerator, neither of which another backend needs. */
export async function openBoard(): Promise<Board> {
  try {
    return await (await import("./board.ts")).Board.open();
  } catch (cause) {
    throw new VeilcastError(
      "no-rtl",
      'The rtl backend did not load. Compile it with "npm run build", and then reload or run again.',
      { cause },
    );
  }
}

export function checkRtlPreset(preset: string): void {
  if (preset === "video") return;
  throw new VeilcastError(
    "no-rtl",
    "The rtl backend has only the video preset, and this pipeline needs another. Use wasm for it.",
  );
}
