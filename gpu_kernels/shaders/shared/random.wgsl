// ChaCha20 as in RFC 8439, and the distributions of `docs/formats.md`.

alias Block = array<u32, 16>;

// The four rows of ChaCha's state.
struct Rows { a: vec4u, b: vec4u, c: vec4u, d: vec4u }

fn rotate(x: vec4u, bits: u32) -> vec4u {
    return (x << vec4u(bits)) | (x >> vec4u(32u - bits));
}

fn quarter_rounds(start: Rows) -> Rows {
    var x = start;
    x.a += x.b; x.d = rotate(x.d ^ x.a, 16u);
    x.c += x.d; x.b = rotate(x.b ^ x.c, 12u);
    x.a += x.b; x.d = rotate(x.d ^ x.a, 8u);
    x.c += x.d; x.b = rotate(x.b ^ x.c, 7u);
    return x;
}

fn chacha(seed: Seed, nonce: vec4u, attempt: u32, block: u32) -> Block {
    let sigma = vec4u(0x61707865u, 0x3320646eu, 0x79622d32u, 0x6b206574u);
    let start = Rows(sigma, seed[0], seed[1], vec4u(block, nonce.x + (attempt << 16u), nonce.yz));
    var x = start;
    for (var twice = 0u; twice < 10u; twice++) {
        x = quarter_rounds(x);
        x = quarter_rounds(Rows(x.a, x.b.yzwx, x.c.zwxy, x.d.wxyz));
        x = Rows(x.a, x.b.wxyz, x.c.zwxy, x.d.yzwx);
    }
    x = Rows(x.a + start.a, x.b + start.b, x.c + start.c, x.d + start.d);
    return Block(
        x.a.x, x.a.y, x.a.z, x.a.w, x.b.x, x.b.y, x.b.z, x.b.w,
        x.c.x, x.c.y, x.c.z, x.c.w, x.d.x, x.d.y, x.d.z, x.d.w,
    );
}

// Fills an inner tile with the item's uniform polynomial. It is public, so this may branch on it.
fn draw_uniform() {
    const PER_BLOCK = 16u / LIMBS;
    workgroupBarrier();
    for (var first = thread * PER_BLOCK; first < TILE; first += THREADS * PER_BLOCK) {
        var missing = (1u << PER_BLOCK) - 1u;
        for (var attempt = 0u; missing != 0u; attempt++) {
            var block = chacha(job.public_seed, item.mask_nonce, attempt, position(first) / PER_BLOCK);
            for (var k = 0u; k < PER_BLOCK; k++) {
                let drawn = word(vec2u(block[k * LIMBS], block[(k + 1u) * LIMBS - 1u]) & prime.mask);
                if ((missing >> k) & (top(sub(drawn, q())) >> 31u)) == 1u {
                    hold(first + k, drawn);
                    missing ^= 1u << k;
                }
            }
        }
    }
    workgroupBarrier();
}

// The signed errors of the sixteen samples from `first`, a multiple of 16.
fn draw_errors(nonce: vec4u, first: u32) -> Block {
    var errors = chacha(job.secret_seed, nonce, 0u, first / 16u);
    var extra = chacha(job.secret_seed, nonce, 1u, first / 32u);
    for (var k = 0u; k < 16u; k++) {
        let both = select(extra[k / 2u], extra[8u + k / 2u], first % 32u != 0u);
        errors[k] = countOneBits(errors[k]) + countOneBits((both >> (k % 2u * 16u)) & 0x3ffu) - 21u;
    }
    return errors;
}
