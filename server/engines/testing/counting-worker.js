// Speaks the worker protocol, does one operation a slice, and outputs what it holds and was given.
// An input of "die" or "hang" makes it do that.
import { setTimeout as sleep } from "node:timers/promises";
import { decode, encode } from "@msgpack/msgpack";

const held = new Map();
const methods = {
  start() {},
  program: ({ id, operations }) => void held.set(id, operations.length),
  key: ({ id }) => void held.set(id, "keys"),
  free: ({ id }) => void held.delete(id),
  async run({ job, begin }) {
    if (begin) held.set(job, { ...begin, position: 0, length: held.get(begin.program) });
    const { inputs, keep, length } = held.get(job);
    const position = ++held.get(job).position;
    const keySets = [...held.values()].filter((value) => value === "keys").length;
    const report = { keySets, held: held.size, inputs };
    await sleep(inputs.includes("hang") ? 1e9 : 2);
    if (inputs.includes("die")) process.exit(7);
    const outputs = keep ? [new Uint8Array()] : [report];
    return { done: position / length, ms: 2, outputs: position === length ? outputs : null };
  },
};

async function answer([number, call]) {
  const [[method, params]] = Object.entries(call);
  const body = encode([number, (await methods[method](params)) ?? null]);
  process.stdout.write(Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
}

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  while (pending.length >= 4 && pending.length >= 4 + pending.readUInt32LE()) {
    const end = 4 + pending.readUInt32LE();
    answer(decode(pending.subarray(4, end)));
    pending = pending.subarray(end);
  }
}
