// Arithmetic modulo the item's prime q, as in the core's `Modulus`. Nothing branches on a residue.

// WGSL has no high product, so this goes by 16-bit halves.
fn long_product(a: u32, b: u32) -> vec2u {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

// All ones if the top bit is set.
fn sign_mask(x: u32) -> u32 {
    return 0u - (x >> 31u);
}

fn q() -> Word { return word(prime.value); }
fn twice_q() -> Word { return add(q(), q()); }

// Takes [0, 2·bound) to [0, bound).
fn fold(x: Word, bound: Word) -> Word {
    let less = sub(x, bound);
    return add(less, bound & Word(sign_mask(top(less))));
}

// Takes [0, 4q) to [0, q).
fn reduce(x: Word) -> Word {
    return fold(fold(x, twice_q()), q());
}

// Takes (−q, q), in two's complement, to [0, q).
fn lift(x: Word) -> Word {
    return fold(add(x, q()), q());
}

// The residue of a small signed value.
fn lift_small(x: u32) -> Word {
    return lift(word(vec2u(x, sign_mask(x))));
}

// x·w in [0, 2q), for any word x.
fn mul(x: Word, w: Factor) -> Word {
    return sub(mul_low(x, w.value), mul_low(mul_high(x, w.quotient), q()));
}

// x·y/R in [0, q), for any word x and y < q (Montgomery).
fn product(x: Word, y: Word) -> Word {
    let multiple = mul_low(mul_low(x, y), word(prime.inverse));
    return lift(sub(mul_high(x, y), mul_high(multiple, q())));
}

// The top 32 bits of turn(x), for x < q.
fn to_turn(x: Word) -> u32 {
    return top(add(mul_low(x, word(prime.turn_whole)), mul_high(x, word(prime.turn_fraction))));
}

// ⌊turn·q/2^32⌋.
fn at_turn(turn: u32) -> Word {
    return mul_high(from_top(turn), q());
}
