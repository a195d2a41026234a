//! The core's surface for a server. Clients never load it.

mod boot;
mod live;

use veilcast_core::deflation::server::Expander;
use veilcast_core::preset::Preset;
use veilcast_core::ring::{Modulus, smallest_root};
use veilcast_core::rlwe::{EvaluationKey, KeyPlace, expand_key_piece};
use veilcast_core::wire::{Ciphertext, KeyPiece, Packed, PublicCiphertext};
use veilcast_core::{Error, deflation};
use wasm_bindgen::prelude::*;

type Result<T> = core::result::Result<T, JsError>;

/// The turn at which each grey level travels into a bootstrap.
#[wasm_bindgen(js_name = arcsineTable)]
pub fn arcsine_table() -> Vec<u32> {
    deflation::arcsine_table().into()
}

enum Words {
    Narrow(Box<Expander<u32>>),
    Wide(Box<Expander<u64>>),
}

/// A preset's parameters, and the reading of its clients' messages.
#[wasm_bindgen]
pub struct Ring {
    preset: &'static Preset,
    words: Words,
}

#[wasm_bindgen]
impl Ring {
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str) -> Result<Self> {
        let preset = Preset::named(name)?;
        let words = if preset.is_wide() {
            Words::Wide(Expander::new(preset).into())
        } else {
            Words::Narrow(Expander::new(preset).into())
        };
        Ok(Self { preset, words })
    }

    #[wasm_bindgen(getter)]
    pub fn degree(&self) -> usize {
        self.preset.degree()
    }

    #[wasm_bindgen(getter, js_name = wirePrime)]
    pub fn wire_prime(&self) -> u64 {
        self.preset.wire_prime
    }

    #[wasm_bindgen(getter, js_name = finestRounding)]
    pub fn finest_rounding(&self) -> u32 {
        self.preset.finest_rounding
    }

    #[wasm_bindgen(getter)]
    pub fn chain(&self) -> Vec<u64> {
        self.preset.chain.into()
    }

    #[wasm_bindgen(getter)]
    pub fn special(&self) -> Vec<u64> {
        self.preset.special.into()
    }

    /// The 2N-th root of unity that the transforms use for a prime.
    pub fn root(&self, prime: u64) -> u64 {
        smallest_root(&Modulus::<u64>::new(prime), self.preset.degree())
    }

    #[wasm_bindgen(getter)]
    pub fn digits(&self) -> usize {
        self.preset.digits
    }

    #[wasm_bindgen(getter, js_name = mainWeight)]
    pub fn main_weight(&self) -> u32 {
        self.preset.main_weight
    }

    #[wasm_bindgen(getter, js_name = sparseWeight)]
    pub fn sparse_weight(&self) -> u32 {
        self.preset.sparse_weight
    }

    #[wasm_bindgen(getter)]
    pub fn rotations(&self) -> Vec<u32> {
        self.preset.rotations.into()
    }

    /// The Galois element of each key that an engine uses, or 1 for a key that permutes nothing.
    #[wasm_bindgen(getter, js_name = galoisElements)]
    pub fn galois_elements(&self) -> Vec<u32> {
        EvaluationKey::all(self.preset).map(EvaluationKey::element).collect()
    }

    #[wasm_bindgen(getter, js_name = keyPieces)]
    pub fn key_pieces(&self) -> usize {
        KeyPlace::count(self.preset)
    }

    /// A piece's key, digit and limb.
    #[wasm_bindgen(js_name = keyPlace)]
    pub fn key_place(&self, index: usize) -> Result<Vec<usize>> {
        let KeyPlace { key, digit, limb, .. } = KeyPlace::of(self.preset, index)?;
        Ok(vec![key, digit, limb])
    }

    /// Checks that the message is the piece with this index, and gives its `a`, then its `b`.
    #[wasm_bindgen(js_name = keyPiece)]
    pub fn key_piece(&self, message: &[u8], index: usize) -> Result<Vec<u64>> {
        let piece = KeyPiece::parse(self.preset, message)?;
        if piece.index != index {
            return Err(Error::Unexpected("the key piece").into());
        }
        let mut words = vec![0; 2 * self.preset.degree()];
        expand_key_piece(self.preset, &piece, &mut words)?;
        Ok(words)
    }

    /// The seed that a ciphertext names.
    #[wasm_bindgen(js_name = seedOf)]
    pub fn seed_of(&self, message: &[u8]) -> Result<Vec<u8>> {
        Ok(Ciphertext::parse(self.preset, message)?.seed.into())
    }

    /// Checks that the message is the ciphertext described, and gives its `c0` as turns.
    pub fn c0(&self, message: &[u8], counter: u64, count: usize, bits: u32) -> Result<Vec<u32>> {
        let found = Ciphertext::parse(self.preset, message)?;
        expect(found.counter == counter, (found.c0.count, found.c0.bits) == (count, bits))?;
        let mut c0 = vec![0; count.next_multiple_of(8)];
        found.c0.read_turns(0, &mut c0);
        c0.truncate(count);
        Ok(c0)
    }

    /// The `c1` of a seed and a counter, as turns of 32 bits.
    #[wasm_bindgen(js_name = liveC1)]
    pub fn live_c1(&self, seed: &[u8], counter: u64) -> Result<Vec<u32>> {
        Ok(self.seeded(seed, counter)?.narrow())
    }

    /// The `c1` of a seed and a counter, as centred fractions of 2^bits.
    pub fn c1(&self, seed: &[u8], counter: u64, bits: u32) -> Result<Vec<i64>> {
        Ok(fractions(&self.seeded(seed, counter)?.wide(), bits))
    }

    /// [`Self::c0`] for a public-key ciphertext. On `deep` the widths are ignored.
    #[wasm_bindgen(js_name = publicC0)]
    pub fn public_c0(
        &self,
        message: &[u8],
        counter: u64,
        count: usize,
        c0_bits: u32,
        c1_bits: u32,
    ) -> Result<Vec<u32>> {
        let found = PublicCiphertext::parse(self.preset, message)?.0;
        let bits = PublicCiphertext::widths(self.preset, [c0_bits, c1_bits]);
        let shape = (found.c0.count, [found.c0.bits, found.c1.bits]);
        expect(found.counter == counter, shape == (count, bits))?;
        Ok(self.sent(&found.c0)?.narrow())
    }

    /// [`Self::live_c1`] for a public-key ciphertext.
    #[wasm_bindgen(js_name = publicLiveC1)]
    pub fn public_live_c1(&self, message: &[u8]) -> Result<Vec<u32>> {
        Ok(self.sent(&PublicCiphertext::parse(self.preset, message)?.0.c1)?.narrow())
    }

    /// [`Self::c1`] for a public-key ciphertext.
    #[wasm_bindgen(js_name = publicC1)]
    pub fn public_c1(&self, message: &[u8], bits: u32) -> Result<Vec<i64>> {
        Ok(fractions(
            &self.sent(&PublicCiphertext::parse(self.preset, message)?.0.c1)?.wide(),
            bits,
        ))
    }

    fn seeded(&self, seed: &[u8], counter: u64) -> Result<Turns> {
        Ok(match &self.words {
            Words::Narrow(expander) => Turns::Narrow(expander.c1(whole(seed)?, counter)),
            Words::Wide(expander) => Turns::Wide(expander.c1(whole(seed)?, counter)),
        })
    }

    fn sent(&self, packed: &Packed) -> Result<Turns> {
        Ok(match &self.words {
            Words::Narrow(expander) => Turns::Narrow(expander.sent(packed)?),
            Words::Wide(expander) => Turns::Wide(expander.sent(packed)?),
        })
    }
}

/// A polynomial's turns, in the preset's own words.
enum Turns {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

impl Turns {
    fn narrow(self) -> Vec<u32> {
        match self {
            Self::Narrow(turns) => turns,
            Self::Wide(turns) => turns.iter().map(|turn| (turn >> 32) as u32).collect(),
        }
    }

    fn wide(self) -> Vec<u64> {
        match self {
            Self::Narrow(turns) => turns.iter().map(|&turn| u64::from(turn) << 32).collect(),
            Self::Wide(turns) => turns,
        }
    }
}

fn expect(in_turn: bool, in_shape: bool) -> Result<()> {
    match (in_turn, in_shape) {
        (false, _) => Err(Error::Unexpected("the ciphertext").into()),
        (_, false) => Err(Error::Unexpected("the ciphertext's length").into()),
        _ => Ok(()),
    }
}

fn whole(seed: &[u8]) -> Result<&[u8; 32]> {
    Ok(seed.as_array().ok_or(Error::Range("the seed's length"))?)
}

fn fractions(turns: &[u64], bits: u32) -> Vec<i64> {
    turns.iter().map(|turn| turn.wrapping_add(1 << (63 - bits)) as i64 >> (64 - bits)).collect()
}
