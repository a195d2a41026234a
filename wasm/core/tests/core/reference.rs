//! `docs/formats.md` again, slowly, sharing no code with the core.

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use veilcast_core::deflation::Lane;
use veilcast_core::preset::Preset;

pub fn mul(a: u64, b: u64, q: u64) -> u64 {
    (a as u128 * b as u128 % q as u128) as u64
}

pub fn pow(base: u64, exponent: u64, q: u64) -> u64 {
    match exponent {
        0 => 1,
        _ => mul(
            pow(mul(base, base, q), exponent / 2, q),
            if exponent % 2 == 1 { base } else { 1 },
            q,
        ),
    }
}

pub fn centre(value: i128, q: u64) -> i64 {
    ((value + q as i128 / 2).rem_euclid(q as i128) - q as i128 / 2) as i64
}

pub fn reverse(index: usize, size: usize) -> usize {
    (0..size.ilog2()).fold(0, |out, bit| out << 1 | index >> bit & 1)
}

/// The coefficient that holds a sample.
pub fn coefficient_of(lane: Lane, sample: usize, n: usize) -> usize {
    match lane {
        Lane::Boot => sample / (n / 2) * (n / 2) + reverse(sample % (n / 2), n / 2),
        Lane::Live => sample,
    }
}

/// How far apart two turns are, the short way round.
pub fn distance(a: u32, b: u32) -> u32 {
    (a.wrapping_sub(b) as i32).unsigned_abs()
}

pub fn random_turns(count: usize, rng: &mut fastrand::Rng) -> Vec<u32> {
    (0..count).map(|_| rng.u32(..)).collect()
}

pub fn root(q: u64, n: usize) -> u64 {
    let n = n as u64;
    let some =
        (2..).map(|g| pow(g, (q - 1) / (2 * n), q)).find(|&r| pow(r, n, q) == q - 1).unwrap();
    let square = mul(some, some, q);
    std::iter::successors(Some(some), |&r| Some(mul(r, square, q))).take(n as usize).min().unwrap()
}

/// One entry of the NTT, by Horner's rule.
pub fn evaluate(polynomial: &[u64], index: usize, root: u64, q: u64) -> u64 {
    let point = pow(root, 2 * reverse(index, polynomial.len()) as u64 + 1, q);
    polynomial.iter().rev().fold(0, |sum, &c| (mul(sum, point, q) + c % q) % q)
}

/// The centred polynomial with these evaluations, by splitting X^n − w² into X^(n/2) ± w.
pub fn interpolate(values: &[u64], q: u64) -> Vec<i64> {
    fn join(values: &[u64], exponent: u64, order: u64, root: u64, q: u64) -> Vec<u64> {
        if values.len() == 1 {
            return vec![values[0] % q];
        }
        let (low, high) = values.split_at(values.len() / 2);
        let plus = join(low, exponent / 2, order, root, q);
        let minus = join(high, exponent / 2 + order / 2, order, root, q);
        let over_2w = mul(pow(root, order - exponent / 2, q), q.div_ceil(2), q);
        let pairs = || plus.iter().zip(&minus);
        let even = pairs().map(|(a, b)| mul(a + b, q.div_ceil(2), q));
        even.chain(pairs().map(|(a, b)| mul(a + q - b, over_2w, q))).collect()
    }
    let n = values.len();
    join(values, n as u64, 2 * n as u64, root(q, n), q)
        .iter()
        .map(|&c| centre(c.into(), q))
        .collect()
}

/// The schoolbook product modulo X^n + 1, over the integers.
pub fn times(dense: &[i64], sparse: &[i64]) -> Vec<i128> {
    let n = dense.len();
    let mut out = vec![0; n];
    for (shift, &s) in sparse.iter().enumerate().filter(|(_, s)| **s != 0) {
        for (at, &d) in dense.iter().enumerate() {
            let term = d as i128 * s as i128;
            out[(at + shift) & (n - 1)] += if at + shift < n { term } else { -term };
        }
    }
    out
}

/// `count` words of `size` bytes from the start of a stream.
pub fn stream(
    seed: &[u8; 32],
    [purpose, preset, successor]: [u8; 3],
    index: u64,
    size: usize,
    count: usize,
) -> Vec<u64> {
    let nonce = [&[purpose, preset, successor, 0][..], &index.to_le_bytes()].concat();
    let mut bytes = vec![0; size * count];
    ChaCha20::new(seed.into(), nonce[..].into()).apply_keystream(&mut bytes);
    bytes
        .chunks(size)
        .map(|word| word.iter().rev().fold(0, |sum, &b| sum << 8 | b as u64))
        .collect()
}

pub fn uniform(
    seed: &[u8; 32],
    [purpose, preset]: [u8; 2],
    index: u64,
    size: usize,
    n: usize,
    q: u64,
) -> Vec<u64> {
    let draws: Vec<_> =
        (0..6).map(|attempt| stream(seed, [purpose, preset, attempt], index, size, n)).collect();
    (0..n)
        .map(|at| draws.iter().map(|d| d[at] % q.next_power_of_two()).find(|&w| w < q).unwrap())
        .collect()
}

pub fn errors(seed: &[u8; 32], [purpose, preset]: [u8; 2], index: u64, n: usize) -> Vec<i64> {
    let words = stream(seed, [purpose, preset, 0], index, 4, n);
    let halves = stream(seed, [purpose, preset, 1], index, 2, n);
    words
        .iter()
        .zip(halves)
        .map(|(w, h)| (w.count_ones() + (h % 1024).count_ones()) as i64 - 21)
        .collect()
}

/// The main secret and the sparse one.
pub fn secrets(seed: &[u8; 32], preset: &Preset) -> [Vec<i64>; 2] {
    let n = preset.degree();
    [(1, preset.main_weight), (2, preset.sparse_weight)].map(|(purpose, mut wanted)| {
        let draws = stream(seed, [purpose, preset.id, 0], 0, 8, n).into_iter().enumerate();
        let choose = |(at, draw): (usize, u64)| {
            if ((draw & !1) as u128 * (n - at) as u128) >> 64 >= wanted as u128 {
                return 0;
            }
            wanted -= 1;
            if draw % 2 == 1 { -1 } else { 1 }
        };
        draws.map(choose).collect()
    })
}

/// `value` modulo q, rounded to `bits` by way of a turn in a word of `word` bits.
pub fn top_bits(value: i128, q: u64, word: u32, bits: u32) -> u64 {
    let (x, q) = (value.rem_euclid(q as i128) as u128, q as u128);
    let turn = x * ((1 << word) / q) + ((x * ((((1 << word) % q) << word) / q)) >> word);
    ((turn >> (word - bits - 1)).div_ceil(2) % (1 << bits)) as u64
}

pub fn unpack(bytes: &[u8], bits: u32, count: usize) -> Vec<u64> {
    let bit = |at: usize| (bytes[at / 8] >> (at % 8) & 1) as u64;
    (0..count).map(|i| (0..bits as usize).map(|b| bit(i * bits as usize + b) << b).sum()).collect()
}

pub fn pack(values: &[u64], bits: u32) -> Vec<u8> {
    let all: Vec<u8> =
        values.iter().flat_map(|value| (0..bits).map(move |b| (value >> b & 1) as u8)).collect();
    all.chunks(8).map(|byte| byte.iter().rev().fold(0, |sum, bit| sum << 1 | bit)).collect()
}

/// A reply that holds these values, whatever they decrypt to.
pub fn reply(preset: &Preset, counter: u64, [c0, c1]: [&[u64]; 2], bits: [u32; 2]) -> Vec<u8> {
    let (count, widths) = ((c0.len() as u32).to_le_bytes(), bits.map(|bits| bits as u8));
    let header = [&b"VEIL\x01\x04"[..], &[preset.id], &counter.to_le_bytes(), &count, &widths];
    [header.concat(), pack(c1, bits[1]), pack(c0, bits[0])].concat()
}

/// A secret key as its owner keeps it.
pub fn stored_key(seed: &[u8; 32]) -> Vec<u8> {
    let check = stream(seed, [12, 1, 0], 0, 8, 1)[0].to_le_bytes();
    [&b"VEIL\x01\x08"[..], seed, &check].concat()
}
