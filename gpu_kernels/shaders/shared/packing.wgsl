// Values end to end, least significant bit first.

// The low 32 bits of x >> bits, for fewer than 64 bits.
fn window(x: vec2u, bits: u32) -> u32 {
    let straddling = (x.x >> (bits % 32u)) | ((x.y << 1u) << (31u - bits % 32u));
    return select(x.y >> (bits % 32u), straddling, bits < 32u);
}

// A value of up to 32 bits from `input`, at the top of its word.
fn unpack_turn(values: Packed, index: u32) -> u32 {
    let bit = values.start + index * values.bits;
    return window(vec2u(input[bit / 32u], input[bit / 32u + 1u]), bit % 32u) << (32u - values.bits);
}

// A value of 64 bits from `input`.
fn unpack_word(values: Packed, index: u32) -> Word {
    let at = values.start / 32u + 2u * index;
    return word(vec2u(input[at], input[at + 1u]));
}

// Writes the tile's samples to the item's result. Each thread gathers whole words, so none collide.
fn pack_tile() {
    let bits = item.result.bits;
    workgroupBarrier();
    for (var at = thread; at < TILE / RUN * bits; at += THREADS) {
        let run = at / bits * RUN;
        let first = sample_number(run);
        if first >= item.count { continue; }
        var nth = at % bits * 32u / bits;
        var skipped = at % bits * 32u % bits;
        var packed = 0u;
        for (var filled = 0u; filled < 32u && first + nth < item.count; nth++) {
            packed |= window(halves_of(held(sample_slot(run + nth))), skipped) << filled;
            filled += bits - skipped;
            skipped = 0u;
        }
        output[item.result.start / 32u + first / RUN * bits + at % bits] = packed;
    }
}
