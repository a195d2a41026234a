//! Values of any width up to 60 bits, end to end, least significant bit first.

use core::array::from_fn;
use core::ops::RangeInclusive;

use super::Sink;
use crate::ring::Word;
use crate::ring::lanes::{Lanes, RUN, U32x4, reread};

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
        // With room for the last whole-word store.
        let mut buffer = [W::default(); RUN + 2];
        let bytes = bytemuck::cast_slice_mut(&mut buffer);
        for run in values.chunks(RUN) {
            let done =
                if NARROW.contains(&bits) { pack_narrow(run, bits as usize, bytes) } else { 0 };
            pack(&run[done..], bits, &mut bytes[done / 8 * bits as usize..]);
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
        let done = if NARROW.contains(&self.bits) { unpack_narrow(bytes, bits, out) } else { 0 };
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
    #[inline(never)]
    pub fn read<W: Word>(&self, position: usize, out: &mut [W]) {
        self.read_turns(position, out);
        out.iter_mut()
            .for_each(|word| *word = W::truncate((*word).into() >> (W::BITS - self.bits)));
    }
}

/// The widths that go by vectors. Such a value lies within four bytes wherever it starts, and
/// shares a byte only with its neighbours.
const NARROW: RangeInclusive<u32> = 8..=25;

/// For each byte of a vector, the byte of another that it takes.
type Pattern = [[u8; 4]; 4];

/// Where eight values lie in the `bits` bytes that they fill, as two vectors of four.
struct Eight {
    /// The byte at which the second vector starts.
    middle: usize,
    /// For each value, the bit at which it starts, from its vector's first byte.
    offsets: [[usize; 4]; 2],
}

impl Eight {
    fn new(bits: usize) -> Self {
        let offsets = from_fn(|half| from_fn(|lane| lane * bits + half * (4 * bits % 8)));
        Self { middle: (bits / 2).min(16), offsets }
    }
}

/// Unpacks for as long as whole loads fit, and gives the number of values done.
fn unpack_narrow<W: Word>(bytes: &[u8], bits: usize, out: &mut [W]) -> usize {
    let Eight { middle, offsets } = Eight::new(bits);
    let halves: [(Pattern, _); 2] = offsets.map(|offsets| {
        let pattern = offsets.map(|offset| from_fn(|byte| (offset / 8 + byte) as u8));
        (pattern, U32x4::new(offsets.map(|offset| 1 << (32 - bits - offset % 8))))
    });
    let (halves, top) = (*reread(&halves), U32x4::splat(u32::MAX << (32 - bits)));
    let mut done = 0;
    for (window, eight) in bytes.windows(32).step_by(bits).zip(out.as_chunks_mut::<8>().0) {
        for (half, four) in eight.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let sixteen = window[half * middle..].first_chunk().expect("a window is 32 bytes");
            let (pattern, lift) = halves[half];
            let turns = ((U32x4::pick(sixteen, pattern) * lift) & top).words();
            *four = from_fn(|lane| W::truncate(u64::from(turns[lane]) << (W::BITS - 32)));
        }
        done += 8;
    }
    done
}

/// Packs whole eights, and gives the number of values done. Each value is shifted to its place in
/// a byte; then the even ones and the odd ones move to their bytes apart, since they may share one.
fn pack_narrow<W: Word>(values: &[W], bits: usize, out: &mut [u8]) -> usize {
    let Eight { middle, offsets } = Eight::new(bits);
    let [even, odd, next_even, next_odd, carry] = *reread(&placements(bits));
    let lifts =
        *reread(&offsets.map(|offsets| U32x4::new(offsets.map(|offset| 1 << (offset % 8)))));
    let eights = values.as_chunks::<8>().0;
    for (at, eight) in eights.iter().enumerate() {
        let [low, high]: [[u8; 16]; 2] = from_fn(|half| {
            let four = U32x4::new(from_fn(|lane| eight[4 * half + lane].into() as u32));
            bytemuck::cast((four * lifts[half]).words())
        });
        let first = U32x4::pick(&low, even) ^ U32x4::pick(&low, odd);
        let second =
            U32x4::pick(&high, next_even) ^ U32x4::pick(&high, next_odd) ^ U32x4::pick(&low, carry);
        let window = &mut out[at * bits..][..32];
        window[..16].copy_from_slice(bytemuck::bytes_of(&first.words()));
        window[middle..][..16].copy_from_slice(bytemuck::bytes_of(&second.words()));
    }
    8 * eights.len()
}

/// The patterns of each vector's even and odd values, then of the byte that the two may share.
#[inline(never)]
fn placements(bits: usize) -> [Pattern; 5] {
    let (mut patterns, offsets) = ([[u8::MAX; 16]; 5], Eight::new(bits).offsets);
    for (value, &offset) in offsets.as_flattened().iter().enumerate() {
        for byte in 0..(offset % 8 + bits).div_ceil(8) {
            patterns[value / 4 * 2 + value % 2][offset / 8 + byte] = (value % 4 * 4 + byte) as u8;
        }
    }
    patterns[4][0] = patterns[1][bits / 2];
    bytemuck::cast(patterns)
}

fn pack<W: Word>(values: &[W], bits: u32, out: &mut [u8]) {
    let words = out.as_chunks_mut::<8>().0;
    let (mut at, mut pending, mut filled) = (0, 0u64, 0);
    for &value in values {
        pending |= value.into() << filled;
        filled += bits;
        if filled >= 64 {
            words[at] = pending.to_le_bytes();
            (at, filled) = (at + 1, filled - 64);
            pending = value.into() >> (bits - filled);
        }
    }
    words[at] = pending.to_le_bytes();
}
