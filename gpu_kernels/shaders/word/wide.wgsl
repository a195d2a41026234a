// A residue in two 32-bit limbs, low first, for primes of up to 60 bits. See `narrow.wgsl`.

alias Word = vec2u;
const LIMBS = 2u;

fn word(halves: vec2u) -> Word { return halves; }
fn halves_of(x: Word) -> vec2u { return x; }

fn top(x: Word) -> u32 { return x.y; }
fn from_top(turn: u32) -> Word { return vec2u(0u, turn); }

fn add(a: Word, b: Word) -> Word {
    let sum = a + b;
    return vec2u(sum.x, sum.y + u32(sum.x < a.x));
}

fn sub(a: Word, b: Word) -> Word {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn mul_low(a: Word, b: Word) -> Word {
    return long_product(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

// No sum here passes 64 bits: (2^32 − 1)² + 2·(2^32 − 1) < 2^64.
fn mul_high(a: Word, b: Word) -> Word {
    let first = add(long_product(a.y, b.x), vec2u(long_product(a.x, b.x).y, 0u));
    let second = add(long_product(a.x, b.y), vec2u(first.x, 0u));
    return add(add(long_product(a.y, b.y), vec2u(first.y, 0u)), vec2u(second.y, 0u));
}
