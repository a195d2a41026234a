//! Hybrid key-switching keys, made and sent one limb of one digit at a time.
//!
//! A piece is `b = −a·new + e + P·old`, with the last term only on the digit's own limbs.
//! Everything in it follows from the secret key, so a piece made twice is the same: with fresh
//! error each time, a server could average the error away.

use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::secret::transform_small;
use super::{EvaluationKey, KeyPlace, Secret, SecretKey};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::{Purpose, Seed, Stream, sample};
use crate::ring::lanes::Lanes;
use crate::ring::{Evaluations, Modulus, Multiplier, Ntt, Word, automorphism};
use crate::wire::{KeyPiece, Packed};

impl KeyPlace {
    fn mask<'a>(&self, preset: &Preset, seed: &Seed, words: &'a mut [u64]) -> Evaluations<'a, u64> {
        let stream = Stream::new(seed, Purpose::KeyMask, preset, self.mask_index());
        sample::uniform(stream, &Modulus::new(self.prime), words)
    }
}

/// Makes the pieces of a key set. It is fastest when they are asked for in order.
pub struct KeyGenerator {
    key: SecretKey,
    /// The public seed of every `a`.
    seed: Seed,
    limb: Option<LimbSecrets>,
    product: Zeroizing<Vec<u64>>,
    term: Zeroizing<Vec<u64>>,
}

/// Both secrets modulo one prime.
struct LimbSecrets {
    ntt: Ntt<u64>,
    main: Zeroizing<Vec<u64>>,
    sparse: Zeroizing<Vec<u64>>,
}

impl LimbSecrets {
    fn new(key: &SecretKey, prime: u64) -> Self {
        let ntt = Ntt::new(Modulus::new(prime), key.preset().degree());
        let [main, sparse] = [Secret::Main, Secret::Sparse].map(|secret| {
            let mut words = Zeroizing::new(vec![0; key.preset().degree()]);
            key.evaluations(secret, &ntt, &mut words);
            words
        });
        Self { ntt, main, sparse }
    }
}

impl KeyGenerator {
    /// A generator of `key`'s evaluation keys.
    pub fn new(key: &SecretKey) -> Self {
        let scratch = || Zeroizing::new(vec![0; key.preset().degree()]);
        let seed = key.public_seed();
        Self { key: key.clone(), seed, limb: None, product: scratch(), term: scratch() }
    }

    /// The piece with this index, as a message.
    pub fn piece(&mut self, index: usize) -> Result<Vec<u8>> {
        let preset = self.key.preset();
        let place = KeyPlace::of(preset, index)?;
        let kind = place.kind(preset);
        self.limb.take_if(|limb| limb.ntt.modulus().prime() != place.prime);
        let limb = self.limb.get_or_insert_with(|| LimbSecrets::new(&self.key, place.prime));
        let (modulus, b, term) = (limb.ntt.modulus(), &mut self.product[..], &mut self.term[..]);

        match kind {
            EvaluationKey::Galois(element) => undo_automorphism(&limb.main, element, term),
            EvaluationKey::ToSparse => term.copy_from_slice(&limb.sparse),
            _ => term.copy_from_slice(&limb.main),
        }
        let minus_new = Multiplier::new(modulus, Evaluations(term), place.prime - 1);
        minus_new.apply(place.mask(preset, &self.seed, b));

        sample::error_polynomial(self.key.stream(Purpose::KeyError, place.error_index()), term);
        add_scaled(&modulus, b, transform_small(&limb.ntt, term).0, 1);

        let gadget = place.gadget(preset);
        if gadget != 0 {
            let old = match kind {
                EvaluationKey::ToMain => &limb.sparse[..],
                EvaluationKey::Galois(_) | EvaluationKey::ToSparse => &limb.main[..],
                EvaluationKey::Relinearise => {
                    term.copy_from_slice(&limb.main);
                    Multiplier::new(modulus, Evaluations(term), 1).apply(Evaluations(term)).0
                }
            };
            add_scaled(&modulus, b, old, gadget);
        }
        let mut message = Vec::new();
        KeyPiece::begin(&mut message, preset, index, &self.seed)?;
        Packed::append(&mut message, modulus.bits(), b);
        Ok(message)
    }
}

/// A piece's `a` and `b`, one after the other, with every residue checked against its prime.
pub fn expand_key_piece(preset: &Preset, piece: &KeyPiece, words: &mut [u64]) -> Result<()> {
    let place = KeyPlace::of(preset, piece.index)?;
    let (a, b) = words.split_at_mut(preset.degree());
    place.mask(preset, piece.seed, a);
    piece.b.read(0, b);
    ensure(b.iter().all(|&residue| residue < place.prime), Error::Range("a key's residue"))
}

/// sum ← (sum + scale·term) mod q, fully reduced. `sum` must be below 2q.
pub(super) fn add_scaled<W: Word>(modulus: &Modulus<W>, sum: &mut [W], term: &[W], scale: u64) {
    let scale = modulus.constant(scale);
    for (sum, &term) in sum.as_chunks_mut().0.iter_mut().zip(term.as_chunks().0) {
        *sum = modulus.reduce(modulus.mul(Lanes::new(term), scale) + Lanes::new(*sum)).words();
    }
}

/// s(X) → s(X^(1/element)) on evaluations, where it is a public permutation.
fn undo_automorphism(from: &[u64], element: u64, to: &mut [u64]) {
    for (place, &value) in automorphism(from.len(), element as u32).zip(from) {
        to[place] = value;
    }
}
