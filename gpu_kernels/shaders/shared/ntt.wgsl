// The negacyclic NTT's layers on a tile, with Harvey's lazy butterflies. Layer k pairs words 2^k apart.

// The slots of a layer's nth butterfly.
fn pair(layer: u32, nth: u32) -> vec2u {
    let stride = 1u << select(layer, layer + LOG_RUN - INNER_LAYERS, outer);
    let low = 2u * nth - (nth & (stride - 1u));
    return vec2u(low, low + stride);
}

// Cooley–Tukey, down through the layers from `end` to `first`. Values stay below 4q.
fn forward_layers(first: u32, end: u32) {
    for (var above = end; above > first; above--) {
        workgroupBarrier();
        for (var nth = thread; nth < TILE / 2u; nth += THREADS) {
            let slots = pair(above - 1u, nth);
            let w = twiddles[item.prime * DEGREE + ((DEGREE + position(slots.x)) >> above)];
            let x = fold(held(slots.x), twice_q());
            let y = mul(held(slots.y), w);
            hold(slots.x, add(x, y));
            hold(slots.y, sub(add(x, twice_q()), y));
        }
    }
    workgroupBarrier();
}

// Gentleman–Sande, which leaves a factor of N. Values stay below 2q. A layer's inverse twiddles
// are its forward ones, negated and backwards, so one table serves both directions.
fn inverse_layers(first: u32, end: u32) {
    for (var layer = first; layer < end; layer++) {
        workgroupBarrier();
        for (var nth = thread; nth < TILE / 2u; nth += THREADS) {
            let slots = pair(layer, nth);
            let mirrored = (2u * DEGREE - 1u - position(slots.x)) >> (layer + 1u);
            let w = twiddles[item.prime * DEGREE + mirrored];
            let x = held(slots.x);
            let y = held(slots.y);
            hold(slots.x, fold(add(x, y), twice_q()));
            hold(slots.y, mul(sub(add(y, twice_q()), x), w));
        }
    }
    workgroupBarrier();
}

fn forward_outer_layers() { forward_layers(INNER_LAYERS, LOG_DEGREE); }
fn forward_inner_layers() { forward_layers(0u, INNER_LAYERS); }
fn inverse_inner_layers() { inverse_layers(0u, INNER_LAYERS); }
fn inverse_outer_layers() { inverse_layers(INNER_LAYERS, LOG_DEGREE); }
