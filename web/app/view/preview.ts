import { draw } from "veilcast";
import { DEFAULT_SIZE } from "../settings.ts";
import type { Source } from "../sources/source.ts";
import { byId } from "./dom.ts";

/** The source as it is now, which runs ahead of the frame that the server last answered. */
export class Preview {
  readonly #canvas = byId<HTMLCanvasElement>("preview");
  #source?: Source;
  #position?: number;

  follow(source: Source | undefined): void {
    this.#source = source;
    this.#position = undefined;
    // Which also clears it.
    Object.assign(this.#canvas, DEFAULT_SIZE);
    this.paint();
  }

  paint(): void {
    const position = this.#source?.position();
    if (position === this.#position) return;
    this.#position = position;
    const frame = this.#source?.capture({ ...DEFAULT_SIZE, channels: 3 });
    if (frame) draw(frame, this.#canvas);
  }
}
