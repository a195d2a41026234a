//! The key switch that lets a bootstrap follow a computation.
//!
//! Modulo q·p, c1·(b + a·sparse) = p·c1·main + c1·e. As a turn, a residue x modulo q·p is
//! (x/p mod q)/q + (x/q mod p)/p, so each limb adds its share and nothing is divided.

use alloc::vec;
use alloc::vec::Vec;

use super::bridge::transform;
use super::{Bridge, coefficients};

use crate::error::{Error, Result, ensure};
use crate::ring::lanes::Lanes;
use crate::ring::{Evaluations, Modulus, Multiplier, Ntt, Order};
use crate::rlwe::{KeyPlace, expand_key_piece};
use crate::wire::KeyPiece;

/// Takes one-limb ciphertexts from the main secret to the sparse one.
pub struct ToSparse(Ntt<u64>);

impl ToSparse {
    /// Builds the table for the key's second prime.
    pub fn new(bridge: &Bridge) -> Self {
        Self(Ntt::new(Modulus::new(bridge.preset.special[0]), bridge.preset.degree()))
    }

    /// From the coefficients of `c0` and `c1`, to theirs as turns. `key` is the last two pieces of a key set.
    pub fn apply(
        &self,
        bridge: &Bridge,
        key: &[KeyPiece; 2],
        ciphertext: &mut [u64],
    ) -> Result<Vec<u64>> {
        let (preset, degree) = (bridge.preset, bridge.preset.degree());
        let limbs = [&bridge.chain[0], &self.0];
        let ([c0, c1], q) = (bridge.halves(ciphertext)?, preset.chain[0] as i64);
        let c1: Vec<_> = c1.iter().map(|&word| (word as i64 + q / 2) % q - q / 2).collect();
        for words in c0.as_chunks_mut().0 {
            *words = limbs[0].modulus().to_turn(Lanes::new(*words)).words();
        }

        let [mut switched, mut limb] = [vec![0u64; degree], vec![0; degree]];
        let mut both = vec![0; 2 * degree];
        for (at, (ntt, piece)) in limbs.into_iter().zip(key).enumerate() {
            let in_place = piece.index == KeyPlace::count(preset) - 2 + at;
            ensure(in_place, Error::Unexpected("the key piece"))?;
            expand_key_piece(preset, piece, &mut both)?;
            transform(ntt, &c1, &mut limb);
            let modulus = ntt.modulus();
            let times_c1 = Multiplier::new(modulus, Evaluations(&mut limb), 1);
            let over_other = modulus.inverse(limbs[1 - at].modulus().prime());
            for (share, sum) in both.chunks_exact_mut(degree).zip([&mut switched[..], c0]) {
                let product = times_c1.apply(Evaluations(share));
                coefficients(ntt, Order::Natural, product, over_other, |x| modulus.to_turn(x));
                sum.iter_mut().zip(share).for_each(|(sum, share)| *sum = sum.wrapping_add(*share));
            }
        }
        Ok([c0, &switched[..]].concat())
    }
}
