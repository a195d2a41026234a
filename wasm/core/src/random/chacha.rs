//! ChaCha20 as in RFC 8439, four blocks to a vector.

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
    KeyCheck = 12,
    Identity = 13,
}

/// One key and nonce: an array of 32-bit words that can be read at any position.
#[derive(Clone, Copy)]
pub struct Stream<'a> {
    seed: &'a Seed,
    nonce: [u32; 3],
}

impl<'a> Stream<'a> {
    /// The fewest words that are made together: eight blocks.
    pub const BATCH: usize = 128;

    /// The stream of this purpose, preset and index.
    pub fn new(seed: &'a Seed, purpose: Purpose, preset: &Preset, index: u64) -> Self {
        Self { seed, nonce: Self::nonce(purpose, preset, index) }
    }

    /// That stream's nonce.
    pub fn nonce(purpose: Purpose, preset: &Preset, index: u64) -> [u32; 3] {
        [purpose as u32 | u32::from(preset.id) << 8, index as u32, (index >> 32) as u32]
    }

    /// The stream to draw from when a position needs more than this one gave it.
    pub fn successor(mut self) -> Self {
        self.nonce[0] += 1 << 16;
        self
    }

    /// The opening 32 bytes.
    #[inline(never)]
    pub fn opening(&self) -> Seed {
        let mut words = [0; Self::BATCH];
        self.fill(0, &mut words);
        bytemuck::cast(words.as_chunks::<8>().0[0])
    }

    /// Fills `words` from `position`. Both must be multiples of [`Self::BATCH`].
    #[inline(never)]
    pub fn fill(&self, position: usize, words: &mut [u32]) {
        assert!(position.is_multiple_of(Self::BATCH) && words.len().is_multiple_of(Self::BATCH));
        let mut start = [0; 16];
        start[..4].copy_from_slice(&bytemuck::cast::<_, [u32; 4]>(*b"expand 32-byte k"));
        start[4..12].copy_from_slice(&bytemuck::cast::<_, [u32; 8]>(*self.seed));
        start[13..].copy_from_slice(&self.nonce);
        let start: Blocks = from_fn(|column| from_fn(|row| [start[4 * row + column]; 4]));
        // The counter is in the first column, so the first round leaves the others alike in all.
        let mut primed = start;
        (1..4).for_each(|column| quarter_round::<0>(&mut primed, column));

        let mut first = U32x4::new([0, 1, 2, 3]) + U32x4::splat((position / 16) as u32);
        let all = words.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0;
        // A round passes over many blocks, in place and in cache. Registers hold too few of them to
        // keep a processor busy while each waits on its own results.
        for run in all.chunks_mut(32) {
            let mut counters = first;
            for blocks in run.iter_mut() {
                *blocks = from_fn(|column| from_fn(|row| primed[column][row]));
                blocks[0][3] = counters.words();
                quarter_round::<0>(blocks, 0);
                counters = counters + U32x4::splat(4);
            }
            for number in 1..20 {
                if number % 2 == 0 { round::<0>(run) } else { round::<1>(run) }
            }
            for blocks in run {
                blocks[0][3] = (U32x4::new(blocks[0][3]) + first).words();
                first = first + U32x4::splat(4);
                for row in 0..4 {
                    let sum = |column: usize| {
                        U32x4::new(blocks[column][row]) + U32x4::new(start[column][row])
                    };
                    for (block, vector) in U32x4::transpose(from_fn(sum)).into_iter().enumerate() {
                        blocks[block][row] = vector.words();
                    }
                }
            }
        }
    }
}

/// Four blocks' states by column, row and block. Swapping the first and last gives the keystream.
type Blocks = [[[u32; 4]; 4]; 4];

/// Works on columns if `SLANT` is 0, and on diagonals if it is 1.
#[inline(always)]
fn round<const SLANT: usize>(run: &mut [Blocks]) {
    for blocks in run {
        for column in 0..4 {
            quarter_round::<SLANT>(blocks, column);
        }
    }
}

#[inline(always)]
fn quarter_round<const SLANT: usize>(blocks: &mut Blocks, first: usize) {
    let column = |row: usize| (first + SLANT * row) % 4;
    let [mut a, mut b, mut c, mut d] = from_fn(|row| U32x4::new(blocks[column(row)][row]));
    a = a + b;
    d = (d ^ a).rotate_left::<16>();
    c = c + d;
    b = (b ^ c).rotate_left::<12>();
    a = a + b;
    d = (d ^ a).rotate_left::<8>();
    c = c + d;
    b = (b ^ c).rotate_left::<7>();
    for (row, vector) in [a, b, c, d].into_iter().enumerate() {
        blocks[column(row)][row] = vector.words();
    }
}
