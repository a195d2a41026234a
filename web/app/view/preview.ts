import { DEFAULT_SIZE } from "../settings.ts";
import type { Source } from "../sources/source.ts";
import { contextOf, resize } from "./canvas.ts";
import { byId } from "./dom.ts";

/** The source as it is now, which runs ahead of the frame that the server last answered. */
export class Preview {
  readonly #context = contextOf(byId("preview"));
  #source?: Source;
  #position?: number;

  follow(source: Source | undefined): void {
    this.#source = source;
    this.#position = undefined;
    resize(this.#context.canvas, DEFAULT_SIZE);
    this.#context.reset();
    this.paint();
  }

  paint(): void {
    const position = this.#source?.position();
    if (position === this.#position) return;
    this.#position = position;
    this.#source?.paint(this.#context);
  }
}
