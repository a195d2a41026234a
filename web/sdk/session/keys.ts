import { type Key, KeyPieces, type Preset } from "#wasm";
import type { Progress } from "../types.ts";
import type { Link } from "./link.ts";

/** Pieces sent and not yet acknowledged: about 10 MB, which fills a fast and distant link. */
const WINDOW = 64;

/** Makes the evaluation keys and sends them as they come, so that they are never all in memory. */
export async function sendKeys(
  link: Link,
  key: Key,
  preset: Preset,
  report: (progress: Progress) => void,
): Promise<number> {
  const [pieces, total] = [new KeyPieces(key), preset.keyBytes()];
  const acknowledgements: Promise<void>[] = [];
  let made = 0;
  try {
    for (let index = 0; index < preset.keyPieces; index++) {
      await acknowledgements[index - WINDOW];
      const piece = pieces.piece(index);
      made += piece.length;
      const done = made;
      report({ stage: "keygen", done, total });
      link.send(piece);
      const acknowledged = link.expect("keys").then(() => report({ stage: "upload", done, total }));
      // A failure surfaces where this is awaited, which may be some pieces later.
      acknowledged.catch(() => {});
      acknowledgements.push(acknowledged);
    }
    await acknowledgements.at(-1);
    return made;
  } finally {
    pieces.free();
  }
}
