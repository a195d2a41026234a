// Base conversion of 256 coefficients. Four teams share the sources, and then the targets.

const TEAMS = 4u;
const TEAM_SIZE = 64u;
const FRACTION_BITS = 59u;

var<workgroup> scaled: array<array<u64, 256>, MAX_SOURCES>;

fn scaled_source(source: u32, at: vec4u) -> Words {
    return Words(scaled[source][at.x], scaled[source][at.y], scaled[source][at.z], scaled[source][at.w]);
}

@compute @workgroup_size(256)
fn convert(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let sources = record.y;
    let team = thread / TEAM_SIZE;
    let at = thread % TEAM_SIZE + TEAM_SIZE * vec4u(0u, 1u, 2u, 3u);
    let coefficients = group.x * 256u + at;

    for (var index = team; index < sources; index += TEAMS) {
        let source = records[record.x + index];
        let limb = read(limb_start(group, source.x) + coefficients);
        let y = residue(add_product(Sum(), limb, Words(constants[source.z])), primes[source.y]);
        scaled[index][at.x] = y.x;
        scaled[index][at.y] = y.y;
        scaled[index][at.z] = y.z;
        scaled[index][at.w] = y.w;
    }
    workgroupBarrier();

    var fractions = Words(1lu << (FRACTION_BITS - 1u));
    for (var index = 0u; index < sources; index++) {
        let prime = primes[records[record.x + index].y];
        let top = (scaled_source(index, at) << vec4u(64u - prime.bits)) >> vec4u(32u);
        fractions += long_product(vec4u(top), vec4u(prime.reciprocal));
    }
    let carry = fractions >> vec4u(FRACTION_BITS);

    for (var index = team; index < record.z; index += TEAMS) {
        let out = records[record.x + sources + index];
        var total = add_product(Sum(), carry, Words(constants[out.z + sources]));
        for (var source = 0u; source < sources; source++) {
            total = add_product(total, scaled_source(source, at), Words(constants[out.z + source]));
        }
        write(limb_start(group, out.x) + coefficients, residue(total, primes[out.y]));
    }
}
