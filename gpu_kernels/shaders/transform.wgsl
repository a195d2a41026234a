// Whole transforms of 64-bit values in (−q, q), each result multiplied by `scale`, and their tables.

fn unpack_tile() {
    for (var slot = thread; slot < TILE; slot += THREADS) {
        hold(slot, lift(unpack_word(item.source, position(slot))));
    }
}

fn scale_and_pack_tile() {
    for (var slot = thread; slot < TILE; slot += THREADS) {
        hold(slot, product(held(slot), word(item.scale)));
    }
    pack_tile();
}

@compute @workgroup_size(THREADS)
fn forward_start(invocation: Invocation) {
    begin(invocation, OUTER);
    unpack_tile();
    forward_outer_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn forward_finish(invocation: Invocation) {
    begin(invocation, INNER);
    load_tile();
    forward_inner_layers();
    scale_and_pack_tile();
}

@compute @workgroup_size(THREADS)
fn inverse_start(invocation: Invocation) {
    begin(invocation, INNER);
    unpack_tile();
    inverse_inner_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn inverse_finish(invocation: Invocation) {
    begin(invocation, OUTER);
    load_tile();
    inverse_outer_layers();
    scale_and_pack_tile();
}

// The middle of a product: the end of one transform, and the start of the other.
@compute @workgroup_size(THREADS)
fn multiply(invocation: Invocation) {
    begin(invocation, INNER);
    load_tile();
    forward_inner_layers();
    multiply_tile(item.operand);
    inverse_inner_layers();
    store_tile();
}

// `source` has twiddles 0 to 255, then every 256th. Their products are all the others.
@compute @workgroup_size(THREADS)
fn expand_twiddles(invocation: Invocation) {
    begin(invocation, INNER);
    for (var slot = thread; slot < TILE; slot += THREADS) {
        let at = position(slot);
        let coarse = product(unpack_word(item.source, 256u + at / 256u), word(prime.radix_squared));
        let value = product(unpack_word(item.source, at % 256u), coarse);
        // w·R − (w·R mod q) is a multiple of q, so a product with the inverse divides it exactly.
        let remainder = product(value, word(prime.radix_squared));
        let quotient = mul_low(sub(Word(), remainder), word(prime.inverse));
        let start = item.result.start / 32u + 2u * LIMBS * at;
        for (var limb = 0u; limb < LIMBS; limb++) {
            output[start + limb] = halves_of(value)[limb];
            output[start + LIMBS + limb] = halves_of(quotient)[limb];
        }
    }
}
