import assert from "node:assert/strict";
import { LRUCache } from "lru-cache";
import { decodeControl, ServerControl } from "../../web/sdk/protocol/control.ts";
import { checkShape, MAX_BATCH } from "../../web/sdk/protocol/limits.ts";
import { Terms } from "../../web/sdk/session/terms.ts";
import { isWhole, KIND } from "./messages.ts";

export interface Transcript {
  sent: Uint8Array[];
  heard: Uint8Array[];
  isStranger?: boolean;
}

/** The terms that the most willing client would take from an acceptance. */
export function termsOf({ manifest, shape }: Extract<ServerControl, { type: "accepted" }>): Terms {
  checkShape(shape);
  const willing = { batch: MAX_BATCH.frames, clientAided: true };
  const job = { pipeline: "", ...shape, ...willing, publicKey: manifest.c1Bits !== undefined };
  return new Terms("job", job, manifest);
}

/** A server says the same things over and over, and manifests are slow to check. */
const readings = new LRUCache<string, ServerControl>({
  max: 256,
  memoMethod(text) {
    const control = decodeControl(ServerControl, Buffer.from(text, "latin1"));
    if (control.type === "accepted") termsOf(control);
    return control;
  },
});

/** Holds what a server said to the protocol, and names each message. */
export function judge({ sent, heard, isStranger }: Transcript): string[] {
  const ciphertexts = sent.filter((message) => isWhole(message, KIND.ciphertext, KIND.public));
  let [replies, isCamera] = [0n, false];
  return heard.map((message) => {
    if (message[5] !== KIND.control) assert(!isStranger, "A grant let its holder watch.");
    if (message[5] === KIND.publicKey) {
      isCamera = true;
      return "public-key";
    }
    if (message[5] !== KIND.control) {
      assert(isWhole(message, KIND.reply), "A reply is malformed.");
      assert(!isCamera, "A camera got a reply.");
      assert.equal(Buffer.from(message.subarray(7, 15)).readBigUInt64LE(), replies++);
      return "reply";
    }
    const control = readings.memo(Buffer.from(message).toString("latin1"));
    assert(!isStranger || control.type !== "accepted", "A grant let its holder watch.");
    if (control.type === "taken")
      assert(control.ciphertexts <= ciphertexts.length, "A malformed ciphertext was taken.");
    if (!("code" in control)) return control.type;
    assert(control.code !== "internal" && control.code !== "engine-failed", control.message);
    return control.code;
  });
}
