// Runs in the browser, where it is given the core's module and the GPU's.

/** Seeded bytes, in which a run of zeros and a run of ones stand for the edge values. */
function bytesOf(length, seed) {
  let state = seed;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state >>> 24;
  };
  return Uint8Array.from({ length }, next).fill(0, 64, 128).fill(255, 128, 192);
}

const wordsOf = (length, seed) => new Uint32Array(bytesOf(4 * length, seed).buffer);

function replyOf(preset, degree, count, [c0Bits, c1Bits]) {
  const reply = bytesOf(21 + (degree * c1Bits) / 8 + Math.ceil((count * c0Bits) / 8), count);
  reply.fill(0, 0, 21).set([...new TextEncoder().encode("VEIL"), 1, 4, preset]);
  new DataView(reply.buffer).setUint32(15, count, true);
  reply.set([c0Bits, c1Bits], 19);
  return reply;
}

/** "same", or the first difference. */
function compare(found, expected) {
  if (found.length !== expected.length) return `${found.length} results for ${expected.length}`;
  for (const [result, { buffer, byteOffset, byteLength }] of expected.entries()) {
    const [gpu, core] = [found[result], new Uint8Array(buffer, byteOffset, byteLength)];
    for (let at = 0; at < Math.max(gpu.length, core.length); at++) {
      if (gpu[at] !== core[at]) return `result ${result}, byte ${at}: ${gpu[at]}, not ${core[at]}`;
    }
  }
  return "same";
}

async function encryption({ Plains }, cipher, twin, degree, bits) {
  const [samples, table, turns] = [bytesOf(degree, 1), wordsOf(256, 2), wordsOf(degree - 33, 3)];
  const plains = new Plains();
  plains.addSamples(samples, table);
  plains.addTurns(turns);
  plains.addSamples(samples.subarray(0, 1), table);
  cipher.skip(2 ** 32 - 1);
  return compare(await twin.encrypt(cipher.position(), plains, ...bits), [
    cipher.encrypt(samples, table, ...bits),
    cipher.encryptTurns(turns, ...bits),
    cipher.encrypt(samples.subarray(0, 1), table, ...bits),
  ]);
}

async function decryption({ Replies }, cipher, twin, preset, degree) {
  const [reply, decoding] = [replyOf(preset, degree, degree, [11, 17]), [123456789, 600, -200]];
  const turns = [replyOf(preset, degree, 2049, [24, 23]), 0n, 2049, 2 ** 32 - 1];
  const replies = new Replies();
  replies.addBytes(reply, 0n, degree, ...decoding);
  replies.addTurns(...turns);
  const samples = new Uint8Array(degree);
  cipher.decrypt(reply, 0n, samples, ...decoding);
  return compare(await twin.decrypt(replies), [samples, cipher.decryptTurns(...turns)]);
}

/** Runs each job of a preset on the GPU and in the core's module, and says how they compare. */
export async function parity(core, kernels, device, { name, number, lanes, keys }) {
  const preset = new core.Preset(name);
  const [key, { degree, keyPieces }, outcomes] = [new core.Key(preset), preset, {}];
  for (const lane of lanes) {
    const live = lane === "live";
    const own = [new core.Cipher(key, live), await device.cipher(name, key.seed(), live)];
    outcomes[`${lane} encryption`] = await encryption(kernels, ...own, degree, [live ? 17 : 12]);
    outcomes[`${lane} decryption`] = await decryption(kernels, ...own, number, degree);
    const publicKey = key.publicKey();
    const lent = [
      new core.PublicCipher(publicKey, live),
      await device.publicCipher(publicKey, live),
    ];
    outcomes[`${lane} public key`] = await encryption(kernels, ...lent, degree, [12, 16]);
  }
  if (!keys) return outcomes;
  const [pieces, twin] = [new core.KeyPieces(key), await device.keyPieces(name, key.seed())];
  for (const first of [1, keyPieces - 4]) {
    const expected = [0, 1, 2, 3].map((at) => pieces.piece(first + at));
    outcomes[`keys from ${first}`] = compare(await twin.pieces(first, first + 4), expected);
  }
  return outcomes;
}
