//! The parts of `docs/formats.md` that the host supplies: headers, nonces and secrets.

use veilcast_core::preset::Preset;
use veilcast_core::random::{Purpose, Seed, Stream, sample};
use veilcast_core::rlwe::Secret;
use veilcast_core::wire::{Kind, envelope};
use zeroize::Zeroizing;

/// A message up to its packed values.
pub fn header(kind: Kind, preset: &Preset, fields: &[&[u8]]) -> Vec<u8> {
    [&envelope(kind)[..], &[preset.id], &fields.concat()].concat()
}

/// The nonce of a stream's first attempt, padded to a `vec4u`.
pub fn nonce(purpose: Purpose, preset: &Preset, index: u64) -> [u32; 4] {
    [purpose as u32 | u32::from(preset.id) << 8, index as u32, (index >> 32) as u32, 0]
}

/// A secret, in two's complement. Each draw depends on those before it, which suits no GPU.
pub fn secret_coefficients(preset: &Preset, seed: &Seed, secret: Secret) -> Zeroizing<Vec<u64>> {
    let (purpose, weight) = match secret {
        Secret::Main => (Purpose::MainSecret, preset.main_weight),
        Secret::Sparse => (Purpose::SparseSecret, preset.sparse_weight),
    };
    let mut coefficients = Zeroizing::new(vec![0; preset.degree()]);
    sample::ternary(Stream::new(seed, purpose, preset, 0), weight, &mut coefficients[..]);
    coefficients
}

/// The public seed of every key's `a`.
pub fn public_key_seed(preset: &Preset, seed: &Seed) -> Seed {
    let mut words = [0; Stream::BATCH];
    Stream::new(seed, Purpose::KeySeed, preset, 0).fill(0, &mut words);
    bytemuck::cast(words.as_chunks::<8>().0[0])
}
