//! The core's parsers, and what a client or a server does with each message that they accept.

use fastrand::Rng;
use veilcast_core::Result;
use veilcast_core::deflation::server::{Expander, LiveSum};
use veilcast_core::deflation::*;
use veilcast_core::preset::Preset;
use veilcast_core::ring::Word;
use veilcast_core::rlwe::{KeyGenerator, KeyPlace, SecretKey, expand_key_piece};
use veilcast_core::wire::*;

use super::format::{self, are_residues};

const ENTROPY: [[u8; 32]; 2] = [[2; 32], [3; 32]];

/// Both ends under one preset, whose word is `W`.
pub struct Subject<W: Word> {
    pub preset: &'static Preset,
    key: SecretKey,
    sealer: Sealer<W>,
    decryptor: Decryptor<W>,
    expander: Expander<W>,
}

impl<W: Word> Subject<W> {
    pub fn new(preset: &'static Preset) -> Self {
        let key = SecretKey::new(preset, &[1; 32]);
        let (sealer, decryptor) = (Sealer::new(&key), Decryptor::new(&key, Lane::Boot));
        Self { preset, key, sealer, decryptor, expander: Expander::new(preset) }
    }

    pub fn valid(&mut self, kind: Kind) -> Vec<Vec<u8>> {
        let (preset, key, table) = (self.preset, &self.key, arcsine_table());
        let samples = vec![77; preset.degree() + 9];
        let (few, all) = (&samples[..9], &samples[9..]);
        let public = || {
            let message = key.public_key::<W>();
            PublicEncryptor::<W>::new(&PublicKey::parse(&message).unwrap(), Lane::Boot, &ENTROPY[0])
        };
        let messages = match kind {
            Kind::KeyPiece => {
                let mut generator = KeyGenerator::new(key);
                [20, KeyPlace::count(preset) - 1].map(|index| generator.piece(index)).into()
            }
            Kind::Ciphertext => {
                let mut encryptor = Encryptor::<W>::new(key, Lane::Boot, &ENTROPY);
                [few, all].map(|samples| encryptor.encrypt(samples, &table, 12)).into()
            }
            Kind::Reply => {
                [9, all.len()].map(|count| LiveSum::new(preset).reply(5, count, [11, 17])).into()
            }
            Kind::PublicCiphertext => {
                let bits = PublicCiphertext::widths(preset, [12, 16]);
                [few, all].map(|samples| public().encrypt(samples, &table, bits)).into()
            }
            Kind::Sealed => {
                let own = [&[], few, &samples].map(|samples| self.sealer.seal(samples, &ENTROPY));
                let others = [few, &samples].map(|samples| public().seal(samples, &ENTROPY[1]));
                // Its first public ciphertext builds a table, which is no cost of any later input.
                self.sealer.open(others[0].as_ref().unwrap()).unwrap();
                [&own[..], &others].concat()
            }
            Kind::PublicKey => vec![Ok(key.public_key::<W>())],
            Kind::SecretKey => vec![Ok(key.store())],
            Kind::Control => vec![],
        };
        messages.into_iter().map(Result::unwrap).collect()
    }

    pub fn parse(&mut self, kind: Kind, input: &[u8]) -> Result<()> {
        match kind {
            Kind::KeyPiece => KeyPiece::parse(self.preset, input).map(drop),
            Kind::Ciphertext => Ciphertext::parse(self.preset, input).map(drop),
            Kind::Reply => Reply::parse(self.preset, input).map(drop),
            Kind::PublicCiphertext => PublicCiphertext::parse(self.preset, input).map(drop),
            Kind::Sealed => self.sealer.open(input).map(drop),
            Kind::PublicKey => PublicKey::parse(input).map(drop),
            Kind::SecretKey => SecretKey::restore(self.preset, input).map(drop),
            Kind::Control => Reader::new(input).kind().map(drop),
        }
    }

    pub fn use_accepted(&mut self, kind: Kind, input: &[u8], rng: &mut Rng) {
        match kind {
            Kind::KeyPiece => self.expand(input),
            Kind::Ciphertext => self.filter(input, rng),
            Kind::Reply => self.decrypt(input, rng),
            Kind::PublicCiphertext => self.read_public(input),
            Kind::Sealed => {
                assert_eq!(Some(self.sealer.open(input).unwrap().len()), format::field(input, 7, 8))
            }
            Kind::PublicKey => {
                let key = PublicKey::parse(input).unwrap();
                let bits = PublicCiphertext::widths(key.preset, [12, 16]);
                let mut encryptor = PublicEncryptor::<W>::new(&key, Lane::Live, &ENTROPY[0]);
                let message = encryptor.encrypt_turns(&[rng.u32(..)], bits).unwrap();
                assert!(format::allows(key.preset, Kind::PublicCiphertext, &message));
            }
            Kind::SecretKey | Kind::Control => {
                assert_eq!(SecretKey::restore(self.preset, input).unwrap().store(), input)
            }
        }
    }

    /// Only residues may reach an engine.
    fn expand(&self, input: &[u8]) {
        let (piece, n) = (KeyPiece::parse(self.preset, input).unwrap(), self.preset.degree());
        let (prime, mut words) =
            (format::piece_prime(self.preset, piece.index).unwrap(), vec![0; 2 * n]);
        let is_taken = expand_key_piece(self.preset, &piece, &mut words).is_ok();
        assert_eq!(is_taken, are_residues(&input[41..], n, prime));
        assert!(!is_taken || words.iter().all(|&word| word < prime));
    }

    /// The live lane's `identity` gives `c0` back bit for bit.
    fn filter(&self, input: &[u8], rng: &mut Rng) {
        let Ciphertext { counter, seed, c0 } = Ciphertext::parse(self.preset, input).unwrap();
        let mut turns = vec![0u32; self.preset.degree()];
        c0.read_turns(0, &mut turns[..c0.count.next_multiple_of(8)]);
        let top = |turn: W| (turn.into() >> (W::BITS - 32)) as u32;
        turns.extend(self.expander.c1(seed, counter).into_iter().map(top));
        let mut sum = LiveSum::new(self.preset);
        sum.add(&turns, 0, 1).unwrap();
        let reply = sum.reply(counter, c0.count, [c0.bits, rng.u32(1..=24)]).unwrap();
        assert!(format::allows(self.preset, Kind::Reply, &reply));
        let (back, bits) = (&reply[reply.len() - (input.len() - 52)..], c0.bits as usize);
        let same = |at| format::value(back, bits, at) == format::value(&input[52..], bits, at);
        assert!((0..c0.count).all(same));
    }

    /// Any decoding serves, and its bytes follow from the turns.
    fn decrypt(&mut self, input: &[u8], rng: &mut Rng) {
        let reply = Reply::parse(self.preset, input).unwrap();
        let (origin, span, low) = (rng.u32(..), rng.u16(..) >> rng.u8(..16), rng.i16(..) / 128);
        let (mut samples, mut turns) = (vec![0; reply.c0.count], vec![0; reply.c0.count]);
        self.decryptor.decrypt(&reply, Decoding { origin, span, low }, &mut samples).unwrap();
        self.decryptor.decrypt_turns(&reply, origin, &mut turns).unwrap();
        let level = |turn: &u32| ((*turn as i64 * span as i64) >> 32) + low as i64;
        assert!(turns.iter().map(|turn| level(turn).clamp(0, 255) as u8).eq(samples));
    }

    fn read_public(&self, input: &[u8]) {
        let Reply { c0, c1, .. } = PublicCiphertext::parse(self.preset, input).unwrap().0;
        for (packed, start) in [(c1, 21), (c0, 21 + c1.count * c1.bits as usize / 8)] {
            let is_sound = packed.bits <= 32
                || are_residues(&input[start..], packed.count, self.preset.wire_prime);
            let count = self.expander.sent(&packed).ok().map(|turns| turns.len());
            assert_eq!(count, is_sound.then_some(packed.count));
        }
    }
}
