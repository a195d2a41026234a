//! A secret key as its owner keeps it.

use alloc::vec::Vec;

use super::SecretKey;
use crate::error::{Error, Result, ensure};
use crate::preset::{Preset, VIDEO};
use crate::random::{Purpose, Seed, Stream};
use crate::wire::{Kind, Reader, envelope};

const CHECK_BYTES: usize = 8;

impl SecretKey {
    /// The whole secret, as a message. It serves every preset.
    pub fn store(&self) -> Vec<u8> {
        let check = self.derive(Purpose::KeyCheck);
        [&envelope(Kind::SecretKey)[..], self.expose_seed(), &check[..CHECK_BYTES]].concat()
    }

    /// The key that [`Self::store`] gave. Any seed is a key, so only the check shows damage.
    pub fn restore(preset: &'static Preset, bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        ensure(reader.kind()? == Kind::SecretKey, Error::Kind)?;
        let (key, check) = (Self::new(preset, reader.array()?), reader.array::<CHECK_BYTES>()?);
        reader.finish()?;
        let wanted = key.derive(Purpose::KeyCheck);
        let difference = check.iter().zip(wanted).fold(0, |all, (a, b)| all | (a ^ b));
        ensure(difference == 0, Error::Damaged).map(|()| key)
    }

    /// A secret from which the owner derives its credentials. It opens no ciphertext.
    pub fn identity(&self) -> Seed {
        self.derive(Purpose::Identity)
    }

    fn derive(&self, purpose: Purpose) -> Seed {
        Stream::new(self.expose_seed(), purpose, &VIDEO, 0).opening()
    }
}
