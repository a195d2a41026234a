use super::Packed;
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;

const MAGIC: &[u8; 4] = b"VEIL";

/// The format version that this release writes.
pub const VERSION: u8 = 1;

/// What follows the magic number and the version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A JSON object of the socket protocol.
    Control = 1,
    /// A [`KeyPiece`](super::KeyPiece).
    KeyPiece = 2,
    /// A [`Ciphertext`](super::Ciphertext).
    Ciphertext = 3,
    /// A [`Reply`](super::Reply).
    Reply = 4,
    /// Samples of any length: their count, then as many ciphertexts as they need.
    Sealed = 5,
    /// A [`PublicKey`](super::PublicKey).
    PublicKey = 6,
    /// A [`PublicCiphertext`](super::PublicCiphertext).
    PublicCiphertext = 7,
    /// A [`SecretKey`](crate::rlwe::SecretKey) that its owner keeps. It is never sent.
    SecretKey = 8,
}

/// The opening bytes of a message of this kind.
#[cfg(feature = "alloc")]
pub fn envelope(kind: Kind) -> alloc::vec::Vec<u8> {
    opening(kind).into()
}

pub(super) fn opening(kind: Kind) -> [u8; 6] {
    let [v, e, i, l] = *MAGIC;
    [v, e, i, l, VERSION, kind as u8]
}

/// The unread part of a message.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// A reader of all of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Checks the magic number and the version, and gives the kind.
    #[inline(never)]
    pub fn kind(&mut self) -> Result<Kind> {
        ensure(self.array()? == MAGIC, Error::Magic)?;
        let &[version, kind] = self.array()?;
        ensure(version == VERSION, Error::Version(version))?;
        use Kind::*;
        [Control, KeyPiece, Ciphertext, Reply, Sealed, PublicKey, PublicCiphertext, SecretKey]
            .into_iter()
            .find(|&known| known as u8 == kind)
            .ok_or(Error::Kind)
    }

    /// What is left.
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// Checks that nothing is left.
    pub fn finish(self) -> Result<()> {
        ensure(self.0.is_empty(), Error::Oversized)
    }

    #[inline(never)]
    pub(crate) fn expect(&mut self, kind: Kind, preset: &Preset) -> Result<()> {
        ensure(self.kind()? == kind, Error::Kind)?;
        ensure(self.array()? == &[preset.id], Error::Preset)
    }

    /// The preset that a message of this kind names.
    pub(crate) fn preset(&mut self, kind: Kind) -> Result<&'static Preset> {
        ensure(self.kind()? == kind, Error::Kind)?;
        let &[id] = self.array()?;
        Preset::numbered(id)
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let (head, rest) = self.0.split_first_chunk().ok_or(Error::Truncated)?;
        self.0 = rest;
        Ok(head)
    }

    /// The next `count` values of `bits` bits each.
    pub fn packed(&mut self, bits: u32, count: usize) -> Result<Packed<'a>> {
        let bytes = self.0.split_off(..Packed::size(bits, count)).ok_or(Error::Truncated)?;
        Ok(Packed { bytes, bits, count })
    }
}
