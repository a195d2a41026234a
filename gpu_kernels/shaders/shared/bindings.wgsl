// What every kernel is given. The host defines `LOG_DEGREE` and `TILE`, and mirrors these structs.

alias Seed = array<vec4u, 2>;

// What the items of a batch share.
struct Job {
    public_seed: Seed,
    secret_seed: Seed,
}

// One prime q, with R = 2^(32·LIMBS).
struct Prime {
    value: vec2u,
    // Ones in as many bits as q has.
    mask: vec2u,
    // 1/q mod R.
    inverse: vec2u,
    // R² mod q.
    radix_squared: vec2u,
    // ⌊R/q⌋, and ⌊(R mod q)·R/q⌋.
    turn_whole: vec2u,
    turn_fraction: vec2u,
}

// Values that lie end to end in `input` or `output`. `start` counts bits.
struct Packed {
    start: u32,
    bits: u32,
}

// One polynomial's work. A kernel reads only the fields that it needs.
struct Item {
    // The nonces of the streams for the uniform or ephemeral polynomial, and for the error.
    mask_nonce: vec4u,
    error_nonce: vec4u,
    // A residue that `product` multiplies by.
    scale: vec2u,
    source: Packed,
    c1: Packed,
    result: Packed,
    // An index into `primes`.
    prime: u32,
    // The values in `result`.
    count: u32,
    // 1 if they lie in the boot lane's order.
    boot_order: u32,
    // The word of `input` at which the table for byte samples starts.
    table: u32,
    // How turns become bytes. See `Decoding` in the core.
    origin: u32,
    span: u32,
    low: i32,
    // Indices of polynomials in `operands`.
    operand: u32,
    old_secret: u32,
    // 1 if a key piece's old secret is squared.
    squared: u32,
    // A key piece's new secret is taken at X^element.
    element: u32,
}

// A multiplier w < q with ⌊w·R/q⌋ beside it (Shoup).
struct Factor {
    value: Word,
    quotient: Word,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage> items: array<Item>;
@group(0) @binding(2) var<storage> input: array<u32>;
@group(0) @binding(3) var<storage> primes: array<Prime>;
// For each prime, the root's N powers in bit-reversed order.
@group(0) @binding(4) var<storage> twiddles: array<Factor>;
// Polynomials in NTT form that stay on the GPU, such as secrets.
@group(0) @binding(5) var<storage> operands: array<Word>;
// A polynomial for each item, between one dispatch and the next.
@group(0) @binding(6) var<storage, read_write> work: array<Word>;
@group(0) @binding(7) var<storage, read_write> output: array<u32>;

const DEGREE = 1u << LOG_DEGREE;

fn operand(index: u32, position: u32) -> Word {
    return operands[index * DEGREE + position];
}
