// c0 + c1·s, as turns or as bytes. The operand is s·R/N.

fn decode(turn: u32) -> u32 {
    if item.result.bits == 32u { return turn; }
    return u32(clamp(i32(long_product(turn, item.span).y) + item.low, 0, 255));
}

@compute @workgroup_size(THREADS)
fn decrypt_start(invocation: Invocation) {
    begin(invocation, OUTER);
    for (var slot = thread; slot < TILE; slot += THREADS) {
        hold(slot, at_turn(unpack_turn(item.c1, position(slot))));
    }
    forward_outer_layers();
    store_tile();
}

@compute @workgroup_size(THREADS)
fn decrypt_finish(invocation: Invocation) {
    begin(invocation, OUTER);
    load_tile();
    inverse_outer_layers();
    for (var nth = thread; nth < TILE; nth += THREADS) {
        let number = sample_number(nth);
        if number >= item.count { continue; }
        let slot = sample_slot(nth);
        let turn = unpack_turn(item.source, number) + to_turn(fold(held(slot), q())) + item.origin;
        hold(slot, word(vec2u(decode(turn), 0u)));
    }
    pack_tile();
}
