//! Values of any width up to 60 bits, end to end, least significant bit first.

use core::array::from_fn;

use super::Sink;
use crate::ring::Word;
use crate::ring::lanes::{Lanes, RUN, U32x4};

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
    #[inline(never)]
    pub fn append<W: Word>(sink: &mut dyn Sink, bits: u32, values: &[W]) {
        // Values are narrower than their words, which leaves room for the last whole-word stores.
        let mut buffer = [W::default(); RUN];
        let bytes = bytemuck::cast_slice_mut(&mut buffer);
        for run in values.chunks(RUN) {
            match bits {
                ..=15 => pack::<W, 4>(bits, run, bytes),
                16..=30 => pack::<W, 2>(bits, run, bytes),
                _ => pack::<W, 1>(bits, run, bytes),
            }
            sink.write(&bytes[..Self::size(bits, run.len())]);
        }
    }

    /// Fills `out` with the values from `position` on, each at the top of its word. The position
    /// and the length must be multiples of eight. Values past the end are meaningless.
    #[inline(never)]
    pub fn read_turns<W: Word>(&self, position: usize, out: &mut [W]) {
        assert!(position.is_multiple_of(8) && out.len().is_multiple_of(8));
        let bits = self.bits as usize;
        let bytes = self.bytes.get(position / 8 * bits..).unwrap_or_default();
        let done = if bits <= NARROW { unpack_narrow(bytes, bits, out) } else { 0 };
        for (at, word) in out.iter_mut().enumerate().skip(done) {
            let tail = bytes.get(at * bits / 8..).unwrap_or_default();
            let window = tail
                .first_chunk()
                .copied()
                .unwrap_or_else(|| from_fn(|k| *tail.get(k).unwrap_or(&0)));
            let value = (u128::from_le_bytes(window) >> (at * bits % 8)) as u64;
            *word = W::truncate(value << (W::BITS - self.bits));
        }
    }

    /// Whether every value is less than `bound`.
    pub fn all_below(&self, bound: u64) -> bool {
        let mut run = [0u64; 64];
        (0..self.count).step_by(run.len()).all(|position| {
            self.read(position, &mut run);
            run.iter().take(self.count - position).all(|&value| value < bound)
        })
    }

    /// As [`Self::read_turns`], with each value at the bottom of its word.
    pub fn read<W: Word>(&self, position: usize, out: &mut [W]) {
        self.read_turns(position, out);
        out.iter_mut()
            .for_each(|word| *word = W::truncate((*word).into() >> (W::BITS - self.bits)));
    }
}

/// The widest value that lies within four bytes wherever it starts.
const NARROW: usize = 25;

/// Unpacks by vectors for as long as whole loads fit, and gives the number of values done.
/// Eight values fill `bits` bytes, so two patterns of bytes and shifts serve throughout.
fn unpack_narrow<W: Word>(bytes: &[u8], bits: usize, out: &mut [W]) -> usize {
    let [low, high] = [0, 4].map(|first| {
        let start = first * bits / 8;
        let offsets: [usize; 4] = from_fn(|lane| (first + lane) * bits - 8 * start);
        let pattern = offsets.map(|offset| from_fn(|byte| (offset / 8 + byte) as u8));
        (start, pattern, U32x4::new(offsets.map(|offset| 1 << (32 - bits - offset % 8))))
    });
    let top = U32x4::splat(u32::MAX << (32 - bits));
    let mut done = 0;
    for (window, eight) in bytes.windows(32).step_by(bits).zip(out.as_chunks_mut::<8>().0) {
        for ((start, pattern, lift), four) in
            [low, high].into_iter().zip(eight.as_chunks_mut::<4>().0)
        {
            let sixteen = window[start.min(16)..].first_chunk().expect("a window is 32 bytes");
            let turns = ((U32x4::pick(sixteen, pattern) * lift) & top).words();
            *four = turns.map(|turn| W::truncate(u64::from(turn) << (W::BITS - 32)));
        }
        done += 8;
    }
    done
}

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
