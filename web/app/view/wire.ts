import { frameFromBytes } from "../frames/samples.ts";
import { DEFAULT_SIZE } from "../settings.ts";
import { drawFrame } from "./canvas.ts";
import { byId, setText } from "./dom.ts";
import { formatBytes, formatHex } from "./format.ts";

const HEX_BYTES = 24;

/** The latest message to the server, one grey pixel for each byte. */
export class WirePane {
  #undrawn?: Uint8Array;

  /** Messages can outrun the display, so only the latest is kept for `paint`. */
  record(message: Uint8Array): void {
    this.#undrawn = message;
  }

  paint(): void {
    const message = this.#undrawn;
    if (!message) return;
    this.#undrawn = undefined;
    drawFrame(byId("wire"), frameFromBytes(message, DEFAULT_SIZE.width / DEFAULT_SIZE.height));
    byId("wire-empty").hidden = true;
    setText("wire-size", `${formatBytes(message.length)}, a dot a byte`);
    // The end, since a message opens with a header that hardly changes.
    setText("wire-hex", formatHex(message.subarray(-HEX_BYTES)));
  }
}
