// What the server's kernels read. `src/limbs/script.rs` writes the records, and says what they hold.

// Mirrors `Prime` in `src/limbs/mod.rs`.
struct Prime {
    value: u64,
    barrett: u64,
    bits: u32,
    reciprocal: u32,
}

struct Dispatch {
    first_record: u32,
    // The words of `work` that each job of the batch has.
    job_words: u32,
}

var<immediate> dispatch: Dispatch;

@group(0) @binding(0) var<storage> records: array<vec4u>;
@group(0) @binding(1) var<storage> primes: array<Prime>;
// For each prime, ψ^rev(i) beside its quotient for Shoup's product.
@group(0) @binding(2) var<storage> twiddles: array<vec2<u64>>;
@group(0) @binding(3) var<storage> constants: array<u64>;
@group(0) @binding(4) var<storage> key: array<u64>;
@group(0) @binding(5) var<storage, read_write> work: array<u64>;

const DEGREE = 1u << LOG_DEGREE;

// A workgroup's x is its part of a limb, its y is its record, and its z is its job.
fn record_of(group: vec3u) -> vec4u {
    return records[dispatch.first_record + group.y];
}

fn limb_start(group: vec3u, slot: u32) -> u32 {
    return group.z * dispatch.job_words + slot * DEGREE;
}

fn read(at: vec4u) -> Words {
    return Words(work[at.x], work[at.y], work[at.z], work[at.w]);
}

fn write(at: vec4u, words: Words) {
    work[at.x] = words.x;
    work[at.y] = words.y;
    work[at.z] = words.z;
    work[at.w] = words.w;
}
