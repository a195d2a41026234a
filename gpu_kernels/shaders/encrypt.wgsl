// turn + e − pad, rounded. Under a seed the pad is c1·s, and the operand s·R/N. With a public key,
// `c1` and `c0` are an item each: their pads are −a·u and −b·u, and `c1` has no source.

fn sample_turn(number: u32) -> u32 {
    if number >= item.count || item.source.bits == 0u { return 0u; }
    let turn = unpack_turn(item.source, number);
    if item.source.bits == 8u { return input[item.table + (turn >> 24u)]; }
    return turn;
}

// The top bits of x/q, rounded to nearest. A result too wide for that takes the whole residue.
fn compress(x: Word) -> Word {
    if item.result.bits > 32u { return x; }
    let dropped = 32u - item.result.bits;
    return word(vec2u((to_turn(x) + (1u << (dropped - 1u))) >> dropped, 0u));
}

@compute @workgroup_size(THREADS)
fn seeded_start(invocation: Invocation) {
    begin(invocation, INNER);
    draw_uniform();
    multiply_tile(item.operand);
    inverse_inner_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn ephemeral_start(invocation: Invocation) {
    begin(invocation, OUTER);
    let first = position(thread * PER_THREAD);
    var block = chacha(job.secret_seed, item.mask_nonce, 0u, first / 256u);
    let pairs = block[first / 16u % 16u];
    for (var k = 0u; k < PER_THREAD; k++) {
        let pair = pairs >> (2u * k);
        hold(thread * PER_THREAD + k, lift_small((pair & 1u) - ((pair >> 1u) & 1u)));
    }
    forward_outer_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn encrypt_finish(invocation: Invocation) {
    begin(invocation, OUTER);
    load_tile();
    inverse_outer_layers();
    let first = sample_number(thread * PER_THREAD);
    var errors = draw_errors(item.error_nonce, first);
    for (var k = 0u; k < PER_THREAD; k++) {
        let slot = sample_slot(thread * PER_THREAD + k);
        let noisy = add(at_turn(sample_turn(first + k)), lift_small(errors[k]));
        hold(slot, compress(reduce(sub(add(noisy, twice_q()), held(slot)))));
    }
    pack_tile();
}
