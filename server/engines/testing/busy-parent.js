// Starts a real worker and prints its id. After a Ctrl-C, gives it one very long call.
import { once } from "node:events";
import { Key, KeyPieces, Preset } from "#wasm";
import { openfheKind } from "../../../dist/server/engines/openfhe/kind.js";
import { nativeKind } from "../../../dist/server/engines/rust/kind.js";
import { WorkerProcess } from "../../../dist/server/engines/worker-process.js";
import { loadScheme } from "../../../dist/server/scheme.js";

const scheme = await loadScheme();
const isNative = process.argv[2] === "native";
const kind = isNative ? nativeKind(scheme, 1) : await openfheKind(scheme);
const worker = new WorkerProcess(kind.command);
await worker.call("start", kind.start);
const interrupted = once(process, "SIGINT");
console.log(worker.pid);
await interrupted;

// The program uses only the first key, but the Rust engine insists on all.
const generator = new KeyPieces(new Key(new Preset(scheme.name)));
const { ring } = scheme;
const pieces = Array.from({ length: ring.keyPieces }, (_, at) =>
  isNative || ring.keyPlace(at)[0] === 0 ? generator.piece(at) : undefined,
);
for (const key of kind.keys({ pieces })) {
  await worker.call("key", { id: 0, ...key });
  if (!isNative) break;
}
const limbs = scheme.chain.length;
const step = (action, at) => ({ ...action, limbs, args: [at], frees: [at] });
const actions = [...Array(400).fill({ op: "switch", key: 0 }), { op: "store" }];
const operations = [{ op: "load", input: 0, limbs, args: [], frees: [] }, ...actions.map(step)];
await worker.call("program", { id: 1, operations });
const begin = { keys: 0, program: 1, inputs: [new Uint8Array(scheme.bytesAt(limbs))], keep: false };
console.log("running");
await worker.call("run", { job: 2, begin, ms: 1e6 });
