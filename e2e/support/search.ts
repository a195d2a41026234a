/** Long enough that no match is chance, even between two lists of decimal numbers. */
export const RUN = 20;

const FILTER_BITS = 24;
const slotOf = (bytes, at) => Math.imul(bytes.readInt32LE(at), 0x9e3779b1) >>> (32 - FILTER_BITS);

/** The names of the needles that share any run of `RUN` bytes with any message. */
export function search(messages, needles) {
  // Keys make the messages tens of megabytes, so a table of first words rules most places out.
  const filter = new Uint8Array(2 ** FILTER_BITS);
  const owners = new Map();
  for (const [name, bytes] of Object.entries(needles)) {
    if (bytes.length < RUN) throw new Error(`"${name}" is too short to be found.`);
    for (let at = 0; at + RUN <= bytes.length; at++) {
      const run = bytes.toString("latin1", at, at + RUN);
      filter[slotOf(bytes, at)] = 1;
      owners.set(run, (owners.get(run) ?? new Set()).add(name));
    }
  }
  const found = new Set();
  for (const bytes of messages) {
    for (let at = 0; at + RUN <= bytes.length; at++) {
      if (!filter[slotOf(bytes, at)]) continue;
      for (const name of owners.get(bytes.toString("latin1", at, at + RUN)) ?? []) found.add(name);
    }
  }
  return [...found].sort();
}
