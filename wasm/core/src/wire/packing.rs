//! Values of any width up to 60 bits, end to end, least significant bit first.

use alloc::vec::Vec;

use crate::ring::Word;

/// A run of packed values inside a message.
#[derive(Debug, Clone, Copy)]
pub struct Packed<'a> {
    pub(super) bytes: &'a [u8],
    /// The width of each value.
    pub bits: u32,
    /// The number of values.
    pub count: usize,
}

impl Packed<'_> {
    /// The bytes that `count` values take.
    pub fn size(bits: u32, count: usize) -> usize {
        (bits as usize * count).div_ceil(8)
    }

    /// Appends values below 2^bits, padded with zeros to a whole byte.
    pub fn append<W: Word>(out: &mut Vec<u8>, bits: u32, values: &[W]) {
        let (start, size) = (out.len(), Self::size(bits, values.len()));
        out.resize(start + size + SLACK, 0);
        match bits {
            ..=15 => pack::<W, 4>(bits, values, &mut out[start..]),
            16..=30 => pack::<W, 2>(bits, values, &mut out[start..]),
            _ => pack::<W, 1>(bits, values, &mut out[start..]),
        }
        out.truncate(start + size);
    }

    /// Fills `out` with the values from `position` on. Past the end they are meaningless.
    pub fn read<W: Word>(&self, position: usize, out: &mut [W]) {
        match self.bits {
            ..=14 => self.unpack::<W, 4>(position, out),
            15..=28 => self.unpack::<W, 2>(position, out),
            _ => self.unpack::<W, 1>(position, out),
        }
    }

    /// One load serves `GROUP` values. `out`'s length must be a multiple of four.
    fn unpack<W: Word, const GROUP: usize>(&self, position: usize, out: &mut [W]) {
        let (bits, mask) = (self.bits as usize, u64::MAX >> (64 - self.bits));
        let (groups, rest) = out.as_chunks_mut::<GROUP>();
        assert!(rest.is_empty());
        for (at, group) in groups.iter_mut().enumerate() {
            let bit = (position + at * GROUP) * bits;
            let mut merged = self.load(bit / 8) >> (bit % 8);
            if GROUP == 1 && bit % 8 + bits > 64 {
                merged |= self.load(bit / 8 + 8) << (64 - bit % 8);
            }
            *group = core::array::from_fn(|k| W::truncate(merged >> (k * bits) & mask));
        }
    }

    #[inline(always)]
    fn load(&self, at: usize) -> u64 {
        let tail = self.bytes.get(at..).unwrap_or_default();
        match tail.first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        }
    }
}

/// Room for the last whole-word stores.
pub(super) const SLACK: usize = 24;

/// Merges `GROUP` values at a time, so that the serial part of packing runs less often.
fn pack<W: Word, const GROUP: usize>(bits: u32, values: &[W], out: &mut [u8]) {
    let merge =
        |group: &[W]| group.iter().rev().fold(0, |merged, &value| merged << bits | value.into());
    let (groups, rest) = values.as_chunks::<GROUP>();
    let (words, width) = (out.as_chunks_mut::<8>().0, bits * GROUP as u32);
    let (mut at, mut pending, mut filled) = (0, 0u64, 0);
    groups.iter().map(|group| merge(group)).chain([merge(rest)]).for_each(|merged| {
        pending |= merged << filled;
        filled += width;
        if filled >= 64 {
            words[at] = pending.to_le_bytes();
            (at, filled) = (at + 1, filled - 64);
            pending = merged >> (width - filled);
        }
    });
    words[at] = pending.to_le_bytes();
}
