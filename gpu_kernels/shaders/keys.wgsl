// A key piece, b = −a·new + e + g·old. The operands are the secrets times R, and `scale` is g.

// s(X^element) has at `at` the value that s has at the result.
fn permuted(at: u32) -> u32 {
    return reverse((2u * reverse(at, LOG_DEGREE) + 1u) * item.element / 2u, LOG_DEGREE);
}

@compute @workgroup_size(THREADS)
fn key_start(invocation: Invocation) {
    begin(invocation, OUTER);
    var errors = draw_errors(item.error_nonce, position(thread * PER_THREAD));
    for (var k = 0u; k < PER_THREAD; k++) { hold(thread * PER_THREAD + k, lift_small(errors[k])); }
    forward_outer_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn key_finish(invocation: Invocation) {
    begin(invocation, INNER);
    load_tile();
    forward_inner_layers();
    // The tile is needed for `a`. Each thread reads back only what it stored.
    store_tile();
    draw_uniform();
    for (var slot = thread; slot < TILE; slot += THREADS) {
        let at = position(slot);
        var old = operand(item.old_secret, at);
        if item.squared == 1u { old = product(old, old); }
        let payload = add(reduce(work[work_index(slot)]), product(old, word(item.scale)));
        let mask = product(held(slot), operand(item.operand, permuted(at)));
        hold(slot, reduce(sub(add(payload, q()), mask)));
    }
    pack_tile();
}
