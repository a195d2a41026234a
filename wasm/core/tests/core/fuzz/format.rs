//! What `docs/formats.md` allows, sharing no code with the parsers.

use veilcast_core::preset::Preset;
use veilcast_core::wire::Kind;

use crate::reference;

/// A header's fields after the envelope, as places and lengths.
pub fn fields(kind: Kind) -> &'static [(usize, usize)] {
    match kind {
        Kind::KeyPiece => &[(6, 1), (7, 2), (9, 32)],
        Kind::Ciphertext => &[(6, 1), (7, 8), (15, 4), (19, 1), (20, 32)],
        Kind::Reply | Kind::PublicCiphertext => &[(6, 1), (7, 8), (15, 4), (19, 1), (20, 1)],
        // Its own, and its first ciphertext's.
        Kind::Sealed => &[(6, 1), (7, 8), (20, 1), (22, 8), (30, 4), (34, 1), (35, 1)],
        Kind::PublicKey => &[(6, 1), (7, 32)],
        Kind::SecretKey | Kind::Control => &[(6, 32), (38, 8)],
    }
}

/// Whether a parser of this kind should accept the bytes.
pub fn allows(preset: &Preset, kind: Kind, bytes: &[u8]) -> bool {
    let preset = reader_preset(preset, kind, bytes);
    length(preset, kind, bytes) == Some(bytes.len())
        && match kind {
            Kind::PublicKey => are_residues(&bytes[39..], preset.degree(), preset.wire_prime),
            Kind::SecretKey => bytes == reference::stored_key(bytes[6..38].try_into().unwrap()),
            _ => true,
        }
}

/// A public key names its own preset.
fn reader_preset<'a>(preset: &'a Preset, kind: Kind, bytes: &[u8]) -> &'a Preset {
    let named = bytes.get(6).and_then(|&id| Preset::numbered(id).ok());
    named.filter(|_| kind == Kind::PublicKey).unwrap_or(preset)
}

/// The length that a sound header gives its message.
pub fn length(preset: &Preset, kind: Kind, bytes: &[u8]) -> Option<usize> {
    let (n, wire_bits) = (preset.degree(), bits_of(preset.wire_prime));
    let within = |at, size, most| field(bytes, at, size).filter(|value| (1..=most).contains(value));
    let width = |at| match kind {
        Kind::PublicCiphertext if wire_bits > 32 => field(bytes, at, 1).filter(|&b| b == wire_bits),
        _ => within(at, 1, preset.finest_rounding as usize),
    };
    let is_named = kind == Kind::SecretKey || bytes.get(6) == Some(&preset.id);
    if !(bytes.starts_with(&[b'V', b'E', b'I', b'L', 1, kind as u8]) && is_named) {
        return None;
    }
    Some(match kind {
        Kind::KeyPiece => 41 + n * bits_of(piece_prime(preset, field(bytes, 7, 2)?)?) / 8,
        Kind::Ciphertext => 52 + (within(15, 4, n)? * width(19)?).div_ceil(8),
        Kind::Reply | Kind::PublicCiphertext => {
            21 + n * width(20)? / 8 + (within(15, 4, n)? * width(19)?).div_ceil(8)
        }
        Kind::Sealed => sealed_length(preset, bytes)?,
        Kind::PublicKey => 39 + n * wire_bits / 8,
        Kind::SecretKey => 46,
        Kind::Control => bytes.len(),
    })
}

fn sealed_length(preset: &Preset, bytes: &[u8]) -> Option<usize> {
    let (samples, n, mut end) = (field(bytes, 7, 8)?, preset.degree(), 15);
    let (kind, mark) = match (bytes.get(20), preset.wire_prime >> 32) {
        (Some(7), 0) => (Kind::PublicCiphertext, vec![12, 16]),
        (Some(7), _) => (Kind::PublicCiphertext, vec![60, 60]),
        _ => (Kind::Ciphertext, [&[12], bytes.get(35..67).unwrap_or_default()].concat()),
    };
    for counter in 0..samples.div_ceil(n) {
        let part = bytes.get(end..)?;
        end += length(preset, kind, part)?;
        let found = (field(part, 7, 8)?, field(part, 15, 4)?);
        if found != (counter, n.min(samples - counter * n)) || !part[19..].starts_with(&mark) {
            return None;
        }
    }
    Some(end)
}

/// Nine keys have a piece for each digit under each prime, and two more pieces follow.
pub fn piece_prime(preset: &Preset, index: usize) -> Option<u64> {
    let primes = [preset.chain, preset.special].concat();
    let each = 9 * preset.digits;
    match index.checked_sub(each * primes.len()) {
        None => Some(primes[index / each]),
        Some(past) => [preset.chain[0], preset.special[0]].get(past).copied(),
    }
}

pub fn field(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..at + size)?.iter().rev().fold(0, |sum, &byte| sum << 8 | byte as usize))
}

/// One of a run of packed values.
pub fn value(bytes: &[u8], bits: usize, index: usize) -> u64 {
    let (start, end) = (index * bits, (index + 1) * bits);
    let span = bytes[start / 8..end.div_ceil(8)].iter().rev();
    ((span.fold(0, |sum, &byte| sum << 8 | byte as u128) >> (start % 8)) % (1 << bits)) as u64
}

pub fn are_residues(bytes: &[u8], count: usize, prime: u64) -> bool {
    (0..count).all(|index| value(bytes, bits_of(prime), index) < prime)
}

fn bits_of(prime: u64) -> usize {
    (64 - prime.leading_zeros()) as usize
}
