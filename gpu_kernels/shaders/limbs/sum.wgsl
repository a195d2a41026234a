// A sum of products, entry by entry, and then an automorphism.

const NO_LIMB = 0xffffffffu;
const IN_WORK = 0u;
const IN_KEY = 1u;

// The entries of p(X) that these entries of p(X^element) equal. Neighbours stay neighbours, so
// the reads still coalesce.
fn origins(entries: vec4u, element: u32) -> vec4u {
    let shift = vec4u(32u - LOG_DEGREE);
    let exponents = (2u * (reverseBits(entries) >> shift) + 1u) * element;
    return reverseBits(exponents >> vec4u(1u)) >> shift;
}

fn factors(group: vec3u, term: vec4u, entries: vec4u) -> Words {
    if term.y == IN_WORK {
        return read(limb_start(group, term.z) + entries);
    }
    let at = term.z + (entries >> vec4u(term.w));
    if term.y == IN_KEY {
        return Words(key[at.x], key[at.y], key[at.z], key[at.w]);
    }
    return Words(constants[at.x], constants[at.y], constants[at.z], constants[at.w]);
}

@compute @workgroup_size(256)
fn sum(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let entries = group.x * 1024u + thread + vec4u(0u, 256u, 512u, 768u);
    let sources = origins(entries, record.y >> 8u);
    var total = Sum();
    for (var at = record.z; at < record.w; at++) {
        let term = records[at];
        var limb = Words(1lu);
        if term.x != NO_LIMB {
            limb = read(limb_start(group, term.x) + sources);
        }
        total = add_product(total, limb, factors(group, term, sources));
    }
    write(limb_start(group, record.x) + entries, residue(total, primes[record.y & 0xffu]));
}
