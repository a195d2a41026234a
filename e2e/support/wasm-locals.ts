const CODE_SECTION = 10;
const V128 = 0x7b;
const HEADER_BYTES = 8;

/** How many 128-bit vector variables a Wasm module's functions declare. Only SIMD code has any. */
export function countVectorLocals(module) {
  let at = HEADER_BYTES;
  function leb128() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = module.readUInt8(at++);
      value += (byte % 128) * scale;
      if (byte < 128) return value;
    }
  }

  while (module.readUInt8(at++) !== CODE_SECTION) {
    const size = leb128();
    at += size;
  }
  leb128();
  let vectors = 0;
  for (let functions = leb128(); functions > 0; functions--) {
    const end = leb128() + at;
    for (let groups = leb128(); groups > 0; groups--) {
      const count = leb128();
      if (module[at++] === V128) vectors += count;
    }
    at = end;
  }
  return vectors;
}
