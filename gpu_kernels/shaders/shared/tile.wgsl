// A workgroup holds one tile of one item's polynomial: 2,048 words, which is 16 KiB when wide.
//
// An inner tile is consecutive words, and serves the transform's short strides. An outer tile is 32
// columns of the polynomial seen as 64 rows, and serves the six longest. In either lane's order a
// tile is then 64 runs of 32 consecutive samples, and a run takes whole ChaCha blocks and packs into
// whole words. So drawing, rounding and packing need no pass over memory of their own.

const THREADS = 128u;
const PER_THREAD = TILE / THREADS;
const LOG_RUN = 5u;
const RUN = 1u << LOG_RUN;
const INNER_LAYERS = LOG_DEGREE - 6u;

const INNER = false;
const OUTER = true;

struct Invocation {
    // The tile, then the item.
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
}

var<workgroup> tile: array<Word, TILE>;
var<private> group: vec3u;
var<private> thread: u32;
var<private> outer: bool;
var<private> item: Item;
var<private> prime: Prime;

fn begin(invocation: Invocation, shape: bool) {
    group = invocation.group;
    thread = invocation.thread;
    outer = shape;
    item = items[group.y];
    prime = primes[item.prime];
}

// Slots are shuffled so that rows, columns and runs each spread over all banks of the memory.
fn bank(slot: u32) -> u32 { return slot ^ ((slot >> LOG_RUN) % RUN); }
fn held(slot: u32) -> Word { return tile[bank(slot)]; }
fn hold(slot: u32, value: Word) { tile[bank(slot)] = value; }

// A slot's index in the polynomial.
fn position(slot: u32) -> u32 {
    let in_columns = ((slot / RUN) << INNER_LAYERS) + group.x * RUN + slot % RUN;
    return select(group.x * TILE + slot, in_columns, outer);
}

fn reverse(index: u32, bits: u32) -> u32 {
    return reverseBits(index) >> (32u - bits);
}

// The slot of the tile's nth sample. In the boot lane's order a run is half of a column.
fn sample_slot(nth: u32) -> u32 {
    let row = nth / (TILE / 2u) * RUN + reverse(nth, LOG_RUN);
    return select(nth, row * RUN + nth / RUN % RUN, item.boot_order == 1u);
}

// The number of the tile's nth sample among all of the item's.
fn sample_number(nth: u32) -> u32 {
    let at = position(sample_slot(nth));
    return select(at, (at & (DEGREE / 2u)) + reverse(at, LOG_DEGREE - 1u), item.boot_order == 1u);
}

fn work_index(slot: u32) -> u32 {
    return group.y * DEGREE + position(slot);
}

fn load_tile() {
    for (var slot = thread; slot < TILE; slot += THREADS) { hold(slot, work[work_index(slot)]); }
}

fn store_tile() {
    for (var slot = thread; slot < TILE; slot += THREADS) { work[work_index(slot)] = held(slot); }
}

fn multiply_tile(index: u32) {
    for (var slot = thread; slot < TILE; slot += THREADS) {
        hold(slot, product(held(slot), operand(index, position(slot))));
    }
}
