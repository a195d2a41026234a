import { draw } from "../../sdk/sources/index.ts";
import { frameFromBytes } from "../frames/bytes.ts";
import { byId, setText } from "./dom.ts";
import { formatBytes, formatHex } from "./format.ts";

const HEX_BYTES = 24;

/** A recent message to the server, one grey pixel for each byte. */
export class WirePane {
  #undrawn?: Uint8Array;

  /** Messages can outrun the display, and a frame's last is short, so the longest is kept. */
  record(message: Uint8Array): void {
    if (message.length >= (this.#undrawn?.length ?? 0)) this.#undrawn = message;
  }

  paint(): void {
    const message = this.#undrawn;
    if (!message) return;
    this.#undrawn = undefined;
    const canvas = byId<HTMLCanvasElement>("wire");
    draw(frameFromBytes(message, canvas.clientWidth / canvas.clientHeight || 1), canvas);
    byId("wire-empty").hidden = true;
    setText("wire-size", `${formatBytes(message.length)}, a dot a byte`);
    // The end, since a message opens with a header that hardly changes.
    setText("wire-hex", formatHex(message.subarray(-HEX_BYTES)));
  }
}
