// A residue in 32 bits, for primes of up to 30. `wide.wgsl` has the same names. All arithmetic wraps.

alias Word = u32;
const LIMBS = 1u;

// From and to the low and high halves of a 64-bit number.
fn word(halves: vec2u) -> Word { return halves.x; }
fn halves_of(x: Word) -> vec2u { return vec2u(x, 0u); }

// The top 32 bits, which are a word's turn.
fn top(x: Word) -> u32 { return x; }
fn from_top(turn: u32) -> Word { return turn; }

fn add(a: Word, b: Word) -> Word { return a + b; }
fn sub(a: Word, b: Word) -> Word { return a - b; }
fn mul_low(a: Word, b: Word) -> Word { return a * b; }
fn mul_high(a: Word, b: Word) -> Word { return long_product(a, b).y; }
