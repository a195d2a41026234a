// The NTT, in two passes over a limb seen as rows of 512. One runs along the columns and the other
// along the rows. A workgroup holds 2,048 entries, and each thread takes eight of them through a
// *round* of three layers in its registers. A round is named by the shortest stride in the tile
// that it pairs, as a power of two.

const ROW_BITS = 9u;
// The width of a tile of whole columns.
const WIDTH_BITS = 11u - (LOG_DEGREE - ROW_BITS);

var<workgroup> tile: array<u64, 2048>;

// A thread's eight entries, as the first four and the last four.
var<private> first: Words;
var<private> last: Words;

struct Place {
    group: vec3u,
    thread: u32,
    in_columns: bool,
}

// Where in the tile the thread's first four entries lie. The last four are `4 << round` on.
fn in_tile(place: Place, round: u32) -> vec4u {
    let low = place.thread & ((1u << round) - 1u);
    return ((place.thread - low) << 3u) + low + (vec4u(0u, 1u, 2u, 3u) << vec4u(round));
}

fn in_limb(place: Place, at: vec4u) -> vec4u {
    if !place.in_columns {
        return place.group.x * 2048u + at;
    }
    let column = (place.group.x << WIDTH_BITS) + (at & vec4u((1u << WIDTH_BITS) - 1u));
    return ((at >> vec4u(WIDTH_BITS)) << vec4u(ROW_BITS)) + column;
}

fn load(place: Place, round: u32, slot: u32) {
    let at = in_tile(place, round);
    first = read(limb_start(place.group, slot) + in_limb(place, at));
    last = read(limb_start(place.group, slot) + in_limb(place, at + (4u << round)));
}

fn store(place: Place, round: u32, slot: u32) {
    let at = in_tile(place, round);
    write(limb_start(place.group, slot) + in_limb(place, at), first);
    write(limb_start(place.group, slot) + in_limb(place, at + (4u << round)), last);
}

// Spreads every round's accesses over all banks of workgroup memory.
fn banked(at: vec4u) -> vec4u {
    return at ^ ((at >> vec4u(4u)) & vec4u(7u)) ^ ((at >> vec4u(3u)) & vec4u(8u));
}

fn put(at: vec4u, words: Words) {
    tile[at.x] = words.x;
    tile[at.y] = words.y;
    tile[at.z] = words.z;
    tile[at.w] = words.w;
}

fn take(at: vec4u) -> Words {
    return Words(tile[at.x], tile[at.y], tile[at.z], tile[at.w]);
}

// A thread overwrites only what it took itself, so one barrier is enough.
fn exchange(place: Place, done: u32, next: u32) {
    put(banked(in_tile(place, done)), first);
    put(banked(in_tile(place, done) + (4u << done)), last);
    workgroupBarrier();
    first = take(banked(in_tile(place, next)));
    last = take(banked(in_tile(place, next) + (4u << next)));
}

// x·w in [0, 4q), for any word x and the twiddles with these indices.
fn twiddled(x: Words, prime: u32, indices: vec4u) -> Words {
    let at = prime * DEGREE + indices;
    let w = array(twiddles[at.x], twiddles[at.y], twiddles[at.z], twiddles[at.w]);
    let quotient = high_product(x, Words(w[0].y, w[1].y, w[2].y, w[3].y));
    return x * Words(w[0].x, w[1].x, w[2].x, w[3].x) - quotient * primes[prime].value;
}

// Cooley–Tukey, on entries below 8q.
fn forward_layer(prime: u32, indices: vec4u) {
    let bound = 4lu * primes[prime].value;
    let x = fold(first, bound);
    let y = twiddled(last, prime, indices);
    first = x + y;
    last = x + bound - y;
}

// Gentleman–Sande, on entries below 4q. A twiddle's inverse is minus its mirror image in its layer.
fn inverse_layer(prime: u32, indices: vec4u, layer_size: u32) {
    let bound = 4lu * primes[prime].value;
    let difference = last + bound - first;
    first = fold(first + last, bound);
    last = twiddled(difference, prime, indices ^ vec4u(layer_size - 1u));
}

// Each of these swaps the bit that tells `first` from `last` with one bit of the lane's number.
fn swap_pairs() {
    let both = array(first, last);
    first = Words(both[0].xy, both[1].xy);
    last = Words(both[0].zw, both[1].zw);
}

fn swap_singles() {
    let both = array(first, last);
    first = Words(both[0].x, both[1].x, both[0].z, both[1].z);
    last = Words(both[0].y, both[1].y, both[0].w, both[1].w);
}

// The index of the twiddle in a round's longest layer, and how many that layer has.
fn round_twiddle(place: Place, round: u32) -> vec2u {
    let shift = round + 3u + select(0u, LOG_DEGREE - 11u, place.in_columns);
    return vec2u(DEGREE + in_limb(place, in_tile(place, round)).x, DEGREE) >> vec2u(shift);
}

// The columns' last round may have fewer than three layers.
fn has_layer(place: Place, bit: u32) -> bool {
    return !place.in_columns || bit >= WIDTH_BITS;
}

fn forward_round(place: Place, round: u32, prime: u32) {
    let twiddle = round_twiddle(place, round).x;
    forward_layer(prime, vec4u(twiddle));
    swap_pairs();
    if has_layer(place, round + 1u) {
        forward_layer(prime, 2u * twiddle + vec4u(0u, 0u, 1u, 1u));
    }
    swap_singles();
    if has_layer(place, round) {
        forward_layer(prime, 4u * twiddle + vec4u(0u, 1u, 2u, 3u));
    }
    swap_singles();
    swap_pairs();
}

fn inverse_round(place: Place, round: u32, prime: u32) {
    let twiddle = round_twiddle(place, round);
    swap_pairs();
    swap_singles();
    if has_layer(place, round) {
        inverse_layer(prime, 4u * twiddle.x + vec4u(0u, 1u, 2u, 3u), 4u * twiddle.y);
    }
    swap_singles();
    if has_layer(place, round + 1u) {
        inverse_layer(prime, 2u * twiddle.x + vec4u(0u, 0u, 1u, 1u), 2u * twiddle.y);
    }
    swap_pairs();
    inverse_layer(prime, vec4u(twiddle.x), twiddle.y);
}

const LAST_COLUMN_ROUND = 8u - (10u - WIDTH_BITS) / 3u * 3u;

@compute @workgroup_size(256)
fn forward_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let place = Place(group, thread, true);
    load(place, 8u, record.z);
    forward_round(place, 8u, record.y);
    if LAST_COLUMN_ROUND <= 5u {
        exchange(place, 8u, 5u);
        forward_round(place, 5u, record.y);
    }
    if LAST_COLUMN_ROUND <= 2u {
        exchange(place, 5u, 2u);
        forward_round(place, 2u, record.y);
    }
    store(place, LAST_COLUMN_ROUND, record.x);
}

@compute @workgroup_size(256)
fn forward_rows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let place = Place(group, thread, false);
    load(place, 6u, record.x);
    forward_round(place, 6u, record.y);
    exchange(place, 6u, 3u);
    forward_round(place, 3u, record.y);
    exchange(place, 3u, 0u);
    forward_round(place, 0u, record.y);
    // So that neighbouring threads write neighbouring words.
    exchange(place, 0u, 6u);
    let q = primes[record.y].value;
    first = reduce(fold(first, 4lu * q), q);
    last = reduce(fold(last, 4lu * q), q);
    store(place, 6u, record.x);
}

@compute @workgroup_size(256)
fn inverse_rows(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let place = Place(group, thread, false);
    load(place, 6u, record.z);
    exchange(place, 6u, 0u);
    inverse_round(place, 0u, record.y);
    exchange(place, 0u, 3u);
    inverse_round(place, 3u, record.y);
    exchange(place, 3u, 6u);
    inverse_round(place, 6u, record.y);
    store(place, 6u, record.x);
}

@compute @workgroup_size(256)
fn inverse_columns(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let record = record_of(group);
    let place = Place(group, thread, true);
    load(place, LAST_COLUMN_ROUND, record.x);
    if LAST_COLUMN_ROUND <= 2u {
        inverse_round(place, 2u, record.y);
        exchange(place, 2u, 5u);
    }
    if LAST_COLUMN_ROUND <= 5u {
        inverse_round(place, 5u, record.y);
        exchange(place, 5u, 8u);
    }
    inverse_round(place, 8u, record.y);
    first = reduce(first, primes[record.y].value);
    last = reduce(last, primes[record.y].value);
    store(place, 8u, record.x);
}
