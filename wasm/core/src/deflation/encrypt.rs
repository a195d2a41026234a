use alloc::boxed::Box;
use alloc::vec::Vec;
use core::array::from_fn;

use zeroize::Zeroizing;

use super::pad::Pad;
use super::{Lane, compress};
use crate::error::{Error, Result};
use crate::random::sample::{ERROR_RUN, errors};
use crate::random::{Purpose, Seed, Stream};
use crate::ring::Word;
use crate::ring::lanes::{Lanes, reread};
use crate::rlwe::SecretKey;
use crate::wire::{Ciphertext, Packed};

/// The randomness of a run of ciphertexts.
struct Series {
    seed: Seed,
    error_seed: Box<Zeroizing<Seed>>,
    counter: u64,
}

impl Series {
    fn new([seed, error_seed]: &[Seed; 2]) -> Self {
        Self { seed: *seed, error_seed: Box::new(Zeroizing::new(*error_seed)), counter: 0 }
    }
}

/// Encrypts under a seed, counting up. Nothing can set its counter, so no `c1` is used twice.
pub struct Encryptor<W: Word> {
    pub(super) pad: Pad<W>,
    /// The series whose seed a server may know ahead, and one that takes its place for a while.
    series: Series,
    detour: Option<Series>,
    run: Box<Zeroizing<[u32; ERROR_RUN]>>,
}

impl<W: Word> Encryptor<W> {
    /// `entropy` must be fresh from the platform's secure generator. Its first half becomes the
    /// public seed of `c1`, and its second the secret seed of the errors.
    pub fn new(key: &SecretKey, lane: Lane, entropy: &[Seed; 2]) -> Self {
        Self {
            pad: Pad::sparse(key, lane),
            series: Series::new(entropy),
            detour: None,
            run: Box::new(Zeroizing::new([0; ERROR_RUN])),
        }
    }

    /// The public seed, from which a server can prepare masks ahead.
    pub fn seed(&self) -> &Seed {
        &self.series.seed
    }

    /// Goes on under `entropy`, which must be as fresh as that of [`Self::new`]. Values that follow
    /// from a server's replies need this, after those arrived: a server that knew `c1` beforehand
    /// could have the replies decrypt to c1·s plus any secret, and the mask would cancel.
    pub fn detour(&mut self, entropy: &[Seed; 2]) {
        self.detour = Some(Series::new(entropy));
    }

    /// Goes on under [`Self::seed`], from where a detour left it.
    pub fn resume(&mut self) {
        self.detour = None;
    }

    /// Encrypts 1 to N samples, each at its turn in `table`, and keeps the top `bits` of `c0`.
    /// A server may choose both: any choice gives a sound ciphertext.
    pub fn encrypt(&mut self, samples: &[u8], table: &[u32; 256], bits: u32) -> Result<Vec<u8>> {
        self.encrypt_runs(samples.len(), bits, &|start, turns| {
            for (turn, &sample) in turns.iter_mut().zip(&samples[start..]) {
                *turn = table[usize::from(sample)];
            }
        })
    }

    /// [`Self::encrypt`] for values that are turns already.
    pub fn encrypt_turns(&mut self, turns: &[u32], bits: u32) -> Result<Vec<u8>> {
        self.encrypt_runs(turns.len(), bits, &|start, run| {
            run.copy_from_slice(&turns[start..][..run.len()]);
        })
    }

    /// One value to a coefficient: c0 = turn + e − c1·s.
    fn encrypt_runs(
        &mut self,
        count: usize,
        bits: u32,
        fill: &dyn Fn(usize, &mut [u32]),
    ) -> Result<Vec<u8>> {
        let (preset, modulus) = (self.pad.preset, self.pad.modulus);
        let series = self.detour.as_mut().unwrap_or(&mut self.series);
        let Series { seed, counter, .. } = *series;
        let mut message = Ciphertext::begin(preset, counter, count, bits, &seed)?;
        series.counter = counter.checked_add(1).ok_or(Error::Range("the counter"))?;

        let stream = Stream::new(&series.error_seed, Purpose::FrameError, preset, counter);
        let pads = self.pad.seeded(&seed, counter).as_chunks_mut::<ERROR_RUN>().0;
        let mut turns = [0; ERROR_RUN];
        for (start, c0) in (0..count).step_by(ERROR_RUN).zip(pads) {
            let length = ERROR_RUN.min(count - start);
            errors(stream, start, &mut self.run);
            fill(start, &mut turns[..length]);
            let terms = turns.as_chunks::<4>().0.iter().zip(self.run.as_chunks::<4>().0);
            for (c0, (&turn, error)) in c0.as_chunks_mut().0.iter_mut().zip(terms) {
                let modulus = reread(&modulus);
                let error = W::Lanes::new(from_fn(|lane| W::truncate(error[lane] as i32 as u64)));
                let turn = turn.map(|turn| W::truncate(u64::from(turn) << (W::BITS - 32)));
                let noisy = modulus.at_turn(Lanes::new(turn)) + modulus.lift(error);
                let masked = modulus.reduce(noisy + modulus.twice - Lanes::new(*c0));
                *c0 = compress(modulus, masked, bits).words();
            }
            Packed::append(&mut message, bits, &c0[..length]);
        }
        Ok(message)
    }
}
