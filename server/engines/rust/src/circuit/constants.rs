//! A constant plaintext's limbs.

use super::LEAST_RUN;
use crate::encode::Encoded;
use crate::ring::{PrimeIndex, Ring};

/// Slots that repeat make a polynomial in a power of X, whose evaluations come in equal runs. Most
/// of a transform's diagonals then take a few kilobytes, and a number takes a word or two.
pub fn evaluations(ring: &Ring, encoded: &Encoded, index: PrimeIndex) -> Vec<u64> {
    let prime = &ring.primes[index];
    let unit = prime.modulus.power(2, encoded.exponent.into());
    let residue = |value: i64| prime.product(value.rem_euclid(prime.value as i64) as u64, unit);
    if let [real, 0] = encoded.mantissas[..] {
        return vec![residue(real)];
    }
    let (mut limb, run) = (vec![0; ring.degree], ring.degree / encoded.mantissas.len());
    for (word, &mantissa) in limb.iter_mut().step_by(run).zip(&encoded.mantissas) {
        *word = residue(mantissa);
    }
    ring.transforms[index].forward(&mut limb);
    if run < LEAST_RUN { limb } else { limb.into_iter().step_by(run).collect() }
}
