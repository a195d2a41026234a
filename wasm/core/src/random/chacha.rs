//! ChaCha20 as in RFC 8439, eight blocks at a time.

use core::array::from_fn;

use crate::preset::Preset;
use crate::ring::lanes::{Lanes, U32x4};

/// A ChaCha20 key. Whoever holds a secret one wipes it.
pub type Seed = [u8; 32];

/// What a stream is for. No two uses share a stream.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Purpose {
    MainSecret = 1,
    SparseSecret = 2,
    KeySeed = 3,
    KeyMask = 4,
    KeyError = 5,
    FrameMask = 6,
    FrameError = 7,
    PublicKeyMask = 8,
    PublicKeyError = 9,
    Ephemeral = 10,
    C1Error = 11,
}

/// One key and nonce: an array of 32-bit words that can be read at any position.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    seed: &'a Seed,
    nonce: [u32; 3],
}

impl<'a> Stream<'a> {
    /// Words in the eight blocks that are made together.
    pub const BATCH: usize = 128;

    /// The stream of this purpose, preset and index.
    pub fn new(seed: &'a Seed, purpose: Purpose, preset: &Preset, index: u64) -> Self {
        let label = purpose as u32 | u32::from(preset.id) << 8;
        Self { seed, nonce: [label, index as u32, (index >> 32) as u32] }
    }

    /// The stream to draw from when a position needs more than this one gave it.
    pub fn successor(mut self) -> Self {
        self.nonce[0] += 1 << 16;
        self
    }

    /// Fills `words` from `position`. Both must be multiples of [`Self::BATCH`].
    pub fn fill(&self, position: usize, words: &mut [u32]) {
        assert!(position.is_multiple_of(Self::BATCH) && words.len().is_multiple_of(Self::BATCH));
        let key: [u32; 8] = bytemuck::cast(*self.seed);
        let sigma: [u32; 4] = bytemuck::cast(*b"expand 32-byte k");
        let mut start: [U32x4; 16] = from_fn(|word| match word {
            0..4 => U32x4::splat(sigma[word]),
            4..12 => U32x4::splat(key[word - 4]),
            12 => U32x4::new([0, 1, 2, 3]) + U32x4::splat((position / 16) as u32),
            _ => U32x4::splat(self.nonce[word - 13]),
        });
        for batch in words.as_chunks_mut::<4>().0.as_chunks_mut::<16>().0.as_chunks_mut::<2>().0 {
            let mut second = start;
            second[12] = start[12] + U32x4::splat(4);
            for (blocks, end) in batch.iter_mut().zip(rounds([start, second])) {
                for quarter in 0..4 {
                    let sums = from_fn(|word| end[4 * quarter + word] + start[4 * quarter + word]);
                    for (block, vector) in U32x4::transpose(sums).into_iter().enumerate() {
                        blocks[4 * block + quarter] = vector.words();
                    }
                }
                start[12] = start[12] + U32x4::splat(4);
            }
        }
    }
}

/// Each lane is a block. Two sets run side by side, since one alone waits on its own results.
#[inline(always)]
fn rounds([mut x, mut y]: [[U32x4; 16]; 2]) -> [[U32x4; 16]; 2] {
    macro_rules! on_both {
        ($($words:expr),*) => { $(quarter_round(&mut x, $words); quarter_round(&mut y, $words);)* };
    }
    for _ in 0..10 {
        on_both!([0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15]);
        on_both!([0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14]);
    }
    [x, y]
}

#[inline(always)]
fn quarter_round(x: &mut [U32x4; 16], [a, b, c, d]: [usize; 4]) {
    x[a] = x[a] + x[b];
    x[d] = (x[d] ^ x[a]).rotate_left::<16>();
    x[c] = x[c] + x[d];
    x[b] = (x[b] ^ x[c]).rotate_left::<12>();
    x[a] = x[a] + x[b];
    x[d] = (x[d] ^ x[a]).rotate_left::<8>();
    x[c] = x[c] + x[d];
    x[b] = (x[b] ^ x[c]).rotate_left::<7>();
}
