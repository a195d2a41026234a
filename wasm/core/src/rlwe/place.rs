//! The evaluation keys of a key set, and the order of their pieces.

use crate::error::{Error, Result};
use crate::preset::Preset;
use crate::ring::Modulus;

/// What an evaluation key does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EvaluationKey {
    /// From the sparse secret to the main one.
    ToMain,
    /// From the main secret's square.
    Relinearise,
    /// For X → X^k. OpenFHE switches first and permutes after, so this goes to s(X^(1/k)).
    Galois(u64),
    /// From the main secret to the sparse one, for a bootstrap in mid-pipeline. It has one digit
    /// and two limbs, the first of the chain and the first special one: the sparse secret would
    /// not be safe under more.
    ToSparse,
}

impl EvaluationKey {
    /// The keys that an engine uses, in their order on the wire: conjugation comes before the
    /// rotations. [`Self::ToSparse`] follows them all.
    pub fn all(preset: &Preset) -> impl Iterator<Item = Self> + use<> {
        let order = 2 * preset.degree() as u64;
        let rotation = move |&step| Self::Galois((0..step).fold(1, |power, _| power * 5 % order));
        [Self::ToMain, Self::Relinearise, Self::Galois(order - 1)]
            .into_iter()
            .chain(preset.rotations.iter().map(rotation))
    }

    /// The k of its automorphism X → X^k, which is 1 if it permutes nothing.
    pub fn element(self) -> u32 {
        if let Self::Galois(element) = self { element as u32 } else { 1 }
    }
}

/// Where a piece belongs. Pieces go limb by limb, so that one prime's tables serve a long run.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct KeyPlace {
    pub key: usize,
    pub digit: usize,
    pub limb: usize,
    pub prime: u64,
}

impl KeyPlace {
    /// The pieces in a key set. The last two are those of [`EvaluationKey::ToSparse`].
    pub fn count(preset: &Preset) -> usize {
        preset.key_primes().count() * EvaluationKey::all(preset).count() * preset.digits + 2
    }

    /// The place of the piece with this index.
    #[inline(never)]
    pub fn of(preset: &Preset, index: usize) -> Result<Self> {
        let (keys, rest) = (EvaluationKey::all(preset).count(), index / preset.digits);
        let (key, digit, limb) = match Self::count(preset).saturating_sub(index) {
            0 => return Err(Error::Range("the key piece")),
            1 => (keys, 0, preset.chain.len()),
            2 => (keys, 0, 0),
            _ => (rest % keys, index % preset.digits, rest / keys),
        };
        let prime = preset.key_primes().nth(limb).ok_or(Error::Range("the key piece"))?;
        Ok(Self { key, digit, limb, prime })
    }

    /// What the piece's key does.
    pub fn kind(&self, preset: &Preset) -> EvaluationKey {
        EvaluationKey::all(preset).nth(self.key).unwrap_or(EvaluationKey::ToSparse)
    }

    /// The index of the error's stream, which all limbs of one key and digit share.
    pub fn error_index(&self) -> u64 {
        (self.key << 16 | self.digit << 8) as u64
    }

    /// The index of the stream of `a`.
    pub fn mask_index(&self) -> u64 {
        self.error_index() | self.limb as u64
    }

    /// What the piece multiplies its old secret by: P on the digit's own limbs, and 0 elsewhere.
    pub fn gadget(&self, preset: &Preset) -> u64 {
        if self.limb / (preset.chain.len() / preset.digits) != self.digit {
            return 0;
        }
        let all = preset.special.len();
        let used = if self.kind(preset) == EvaluationKey::ToSparse { 1 } else { all };
        let modulus = Modulus::<u64>::new(self.prime);
        preset.special[..used].iter().fold(1, |product, &prime| modulus.product(product, prime))
    }
}
