//! The parts of `docs/formats.md` that the host supplies: headers and nonces.

use veilcast_core::preset::Preset;
use veilcast_core::random::{Purpose, Stream};
use veilcast_core::wire::{Kind, envelope};

/// A message up to its packed values.
pub fn header(kind: Kind, preset: &Preset, fields: &[&[u8]]) -> Vec<u8> {
    [&envelope(kind)[..], &[preset.id], &fields.concat()].concat()
}

/// The nonce of a stream's first attempt, padded to a `vec4u`.
pub fn nonce(purpose: Purpose, preset: &Preset, index: u64) -> [u32; 4] {
    let [label, low, high] = Stream::nonce(purpose, preset, index);
    [label, low, high, 0]
}
