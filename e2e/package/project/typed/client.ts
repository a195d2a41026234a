import { connect, type ErrorCode, type ProcessedFrame, VeilcastError } from "veilcast";
import { SecretKey } from "veilcast/core";

const shape = { width: 1, height: 1, channels: 1 };
const veil = await connect("", { pipeline: "blur", ...shape });
export const frame: ProcessedFrame = await veil.process({ ...shape, data: new Uint8Array(1) });
export const bytes: Uint8Array = await (await SecretKey.generate()).encrypt(frame.data);
export const code: ErrorCode = new VeilcastError("closed", "").code;

// @ts-expect-error There is no such lane.
await connect("", { pipeline: "blur", ...shape, lane: "fast" });
// @ts-expect-error Text is not a frame.
await veil.process("frame");
// @ts-expect-error Text is not samples.
await (await SecretKey.generate()).encrypt("pixels");
