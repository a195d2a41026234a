import { draw } from "veilcast";
import { frameFromBytes } from "../frames/bytes.ts";
import { byId, setText } from "./dom.ts";
import { formatBytes, formatHex } from "./format.ts";

const HEX_BYTES = 24;

/** How often to paint. At the pace of video, the noise would strobe. */
export const WIRE_INTERVAL_MS = 200;

/** A recent message to the server, one grey pixel for each byte. */
export class WirePane {
  readonly #id: string;
  #undrawn?: Uint8Array;

  /** `id` is the canvas's, and starts those of its captions. */
  constructor(id: string) {
    this.#id = id;
  }

  /** Messages can outrun the display, and a frame's last is short, so the longest is kept. */
  record(message: Uint8Array): void {
    if (message.length >= (this.#undrawn?.length ?? 0)) this.#undrawn = message;
  }

  paint(): void {
    const message = this.#undrawn;
    if (!message) return;
    this.#undrawn = undefined;
    const canvas = byId<HTMLCanvasElement>(this.#id);
    draw(frameFromBytes(message, canvas.clientWidth / canvas.clientHeight || 1), canvas);
    byId(`${this.#id}-empty`).hidden = true;
    setText(`${this.#id}-size`, `${formatBytes(message.length)}, a dot a byte`);
    // The end, since a message opens with a header that hardly changes.
    setText(`${this.#id}-hex`, formatHex(message.subarray(-HEX_BYTES)));
  }
}
