// Arithmetic modulo primes of up to 60 bits, four residues at a time.

alias Words = vec4<u64>;

fn long_product(a: vec4u, b: vec4u) -> Words {
    return Words(a) * Words(b);
}

// The top word of a·b, at most two short.
fn high_product(a: Words, b: Words) -> Words {
    let half = vec4u(32u);
    let a_high = vec4u(a >> half);
    let b_high = vec4u(b >> half);
    let crossed = (long_product(a_high, vec4u(b)) >> half) + (long_product(vec4u(a), b_high) >> half);
    return long_product(a_high, b_high) + crossed;
}

// Takes [0, 2·bound) to [0, bound).
fn fold(x: Words, bound: u64) -> Words {
    return select(x, x - bound, x >= Words(bound));
}

// Takes [0, 4q) to [0, q).
fn reduce(x: Words, q: u64) -> Words {
    return fold(fold(x, 2lu * q), q);
}

// A sum of products, as low + middle·2^30 + high·2^60. Operands are cut into digits of 30 bits, so
// no carry is needed while the limbs' entries and the factors add up to less than 2^64.
struct Sum {
    low: Words,
    middle: Words,
    high: Words,
}

const DIGIT = vec4u(30u);
const DIGIT_MASK = vec4u(0x3fffffffu);

fn low_digit(x: Words) -> vec4u { return vec4u(x) & DIGIT_MASK; }
fn high_digit(x: Words) -> vec4u { return vec4u(x >> DIGIT); }

fn add_product(sum: Sum, a: Words, b: Words) -> Sum {
    return Sum(
        sum.low + long_product(low_digit(a), low_digit(b)),
        sum.middle + long_product(low_digit(a), high_digit(b)) + long_product(high_digit(a), low_digit(b)),
        sum.high + long_product(high_digit(a), high_digit(b)),
    );
}

// Barrett's reduction, for a sum below 2^63·q. The quotient is at most four short.
fn residue(sum: Sum, prime: Prime) -> Words {
    let middle = sum.middle + (sum.low >> DIGIT);
    let high = sum.high + (middle >> DIGIT);
    let low = Words(low_digit(sum.low)) | (Words(low_digit(middle)) << DIGIT);
    let top = (high << vec4u(61u - prime.bits)) | (low >> vec4u(prime.bits - 1u));
    let rest = ((high << vec4u(60u)) | low) - high_product(top, Words(prime.barrett)) * prime.value;
    return reduce(fold(rest, 4lu * prime.value), prime.value);
}
