// Speaks the worker protocol, does one operation a slice, and outputs the numbers that it holds.
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { decode, encode } from "@msgpack/msgpack";

const held = new Map();
const methods = {
  start() {},
  program: ({ id, operations }) => void held.set(id, operations.length),
  key: ({ id }) => void held.set(id, "keys"),
  free({ ids }) {
    for (const id of ids) held.delete(id);
  },
  async run({ job, program }) {
    await sleep(2);
    const position = (held.get(job) ?? 0) + 1;
    held.set(job, position);
    const keySets = [...held.values()].filter((value) => value === "keys").length;
    return {
      position,
      ms: 2,
      outputs: position === held.get(program) ? [keySets, held.size] : null,
    };
  },
};

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  if (pending.length < 4 || pending.length < 4 + pending.readUInt32LE()) continue;
  const [method, params] = decode(pending.subarray(4));
  pending = Buffer.alloc(0);
  const body = encode((await methods[method](params)) ?? null);
  writeSync(3, Buffer.concat([Buffer.from(Uint32Array.of(body.length).buffer), body]));
}
