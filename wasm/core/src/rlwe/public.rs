//! The public key: `b = −a·sparse + e` modulo the wire prime. Like a key piece it has one form,
//! so that asking for it again does not average its error away.

use alloc::vec;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::evaluation::add_scaled;
use super::{Secret, SecretKey, transform_small};
use crate::random::{Purpose, sample};
use crate::ring::{Modulus, Multiplier, Ntt, Word};
use crate::wire::{Packed, PublicKey};

impl SecretKey {
    /// The public key, as a message. `W` is the wire prime's word.
    pub fn public_key<W: Word>(&self) -> Vec<u8> {
        let (preset, seed) = (self.preset(), self.public_seed());
        let modulus = Modulus::<W>::new(preset.wire_prime);
        let ntt = Ntt::new(modulus, preset.degree());
        let mut both = Zeroizing::new(vec![W::default(); 2 * preset.degree()]);
        let (b, term) = both.split_at_mut(preset.degree());

        let sparse = self.evaluations(Secret::Sparse, &ntt, term);
        Multiplier::new(modulus, sparse, preset.wire_prime - 1).apply(sample::uniform(
            PublicKey::mask(preset, &seed),
            &modulus,
            b,
        ));
        sample::error_polynomial(self.stream(Purpose::PublicKeyError, 0), term);
        add_scaled(&modulus, b, transform_small(&ntt, term).0, 1);

        let mut message = Vec::new();
        PublicKey::begin(&mut message, preset, &seed);
        Packed::append(&mut message, modulus.bits(), b);
        message
    }
}
