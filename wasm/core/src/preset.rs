//! The client's own table of parameters. A server can name a preset, never a prime.

use crate::error::{Error, Result};

/// A set of parameters, as plain data.
#[derive(Debug, Clone, Copy)]
pub struct Parameters {
    /// The preset's number on the wire.
    pub id: u8,
    /// The preset's name in manifests.
    pub name: &'static str,
    /// log2 of the ring's degree N.
    pub log_degree: u32,
    /// The one prime under which frames are encrypted and replies decrypted.
    pub wire_prime: u64,
    /// The most bits of a ciphertext or a reply that a client sends or accepts.
    pub finest_rounding: u32,
    /// The server's primes, from the one it keeps longest to the one it drops soonest.
    pub chain: &'static [u64],
    /// The extra primes of hybrid key switching.
    pub special: &'static [u64],
    /// Key switching cuts the chain into this many runs of equal length.
    pub digits: usize,
    /// Non-zero coefficients in the secret of keys and replies.
    pub main_weight: u32,
    /// Non-zero coefficients in the secret of frames.
    pub sparse_weight: u32,
    /// The slot rotations that have a key.
    pub rotations: &'static [u32],
}

/// Parameters that passed [`Preset::new`].
#[derive(Debug)]
pub struct Preset(Parameters);

/// 8-bit samples at N = 2^15. Each prime of the chain is sized for the step that drops it.
pub static VIDEO: Preset = Preset::built_in(Parameters {
    id: 1,
    name: "video",
    log_degree: 15,
    wire_prime: (1 << 30) - (1 << 18) + 1,
    finest_rounding: 24,
    chain: &[
        // The reply and SlotToCoeff.
        1152921504606584833,
        268369921,
        // The pipeline's four levels.
        536608769,
        536543233,
        536215553,
        535756801,
        // The mask's last square, with the product that finishes it.
        281474976317441,
        // The exponential.
        1072496641,
        2147352577,
        4293918721,
        34359410689,
        34359214081,
        17179672577,
        4292804609,
        // CoeffToSlot.
        4398044938241,
        2199023190017,
    ],
    special: &[
        288230376147582977,
        288230376147386369,
        288230376147320833,
        288230376144568321,
        288230376143781889,
    ],
    digits: 2,
    main_weight: 1024,
    sparse_weight: 32,
    rotations: &[1, 4, 16, 128, 512, 2048],
});

/// Real numbers at N = 2^16, for long computations.
pub static DEEP: Preset = Preset::built_in(Parameters {
    id: 2,
    name: "deep",
    log_degree: 16,
    wire_prime: (1 << 60) - (1 << 18) + 1,
    finest_rounding: 30,
    chain: &[
        // The reply and SlotToCoeff.
        1152921504606584833,
        576460752300015617,
        // The pipeline's twelve levels, and one that straightens the sine.
        137438822401,
        137438691329,
        137437511681,
        137434103809,
        137433317377,
        137431351297,
        137422962689,
        137421127681,
        137420210177,
        137417195521,
        137412083713,
        137409200129,
        137408413697,
        // The mask's last square, with the product that finishes it.
        137408020481,
        137406578689,
        // The exponential.
        1099510054913,
        2199021813761,
        4398044938241,
        8796090007553,
        70368740769793,
        70368739065857,
        35184368025601,
        8796087386113,
        // CoeffToSlot.
        576460752298835969,
        576460752298180609,
    ],
    special: &[
        18014398506729473,
        18014398505943041,
        18014398496243713,
        18014398495457281,
        18014398492704769,
        18014398492311553,
        18014398491918337,
        18014398487068673,
    ],
    digits: 3,
    main_weight: 1024,
    sparse_weight: 32,
    rotations: &[1, 4, 16, 128, 512, 4096],
});

static PRESETS: [&Preset; 2] = [&VIDEO, &DEEP];

impl Preset {
    /// Checks that the primes suit the ring, and stay within the 128-bit limits of
    /// jdumezy/sparse-key-estimate (March 2026).
    pub const fn new(parameters: Parameters) -> Result<Self> {
        let Parameters { log_degree, wire_prime, chain, special, digits, .. } = parameters;
        let (main_limit, sparse_limit) = match log_degree {
            15 => (854, 164),
            16 => (1714, 349),
            _ => return Err(Error::Range("the ring degree")),
        };
        if parameters.main_weight < 1024 || parameters.sparse_weight < 32 {
            return Err(Error::Range("a secret's weight"));
        }
        if digits == 0 || !chain.len().is_multiple_of(digits) {
            return Err(Error::Range("the number of digits"));
        }
        let ([base, ..], [auxiliary, ..]) = (chain, special) else {
            return Err(Error::Range("the modulus"));
        };
        let sparse = [wire_prime, *base, *auxiliary];
        match (bits(chain, log_degree), bits(special, log_degree), bits(&sparse, log_degree)) {
            // The sparse secret meets the wire prime in frames, and the other two in one key.
            (Some(q), Some(p), Some(all))
                if q + p <= main_limit && all - (wire_prime.ilog2() + 1) <= sparse_limit =>
            {
                Ok(Self(parameters))
            }
            _ => Err(Error::Range("the modulus")),
        }
    }

    const fn built_in(parameters: Parameters) -> Self {
        match Self::new(parameters) {
            Ok(preset) => preset,
            Err(_) => panic!("a built-in preset is unsafe"),
        }
    }

    /// The built-in preset of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        PRESETS.into_iter().find(|preset| preset.name == name).ok_or(Error::Preset)
    }

    /// The built-in preset with this number on the wire.
    pub fn numbered(id: u8) -> Result<&'static Self> {
        PRESETS.into_iter().find(|preset| preset.id == id).ok_or(Error::Preset)
    }

    /// The wire prime's bit length.
    pub fn wire_bits(&self) -> u32 {
        self.wire_prime.ilog2() + 1
    }

    /// The ring's degree N, which is also the samples in one ciphertext.
    pub fn degree(&self) -> usize {
        1 << self.log_degree
    }

    /// Whether the wire prime needs 64-bit words.
    pub fn is_wide(&self) -> bool {
        self.wire_prime >> 30 != 0
    }

    /// The primes of an evaluation key's limbs: the chain, then the special primes.
    pub fn key_primes(&self) -> impl Iterator<Item = u64> + use<> {
        self.0.chain.iter().chain(self.0.special).copied()
    }
}

impl core::ops::Deref for Preset {
    type Target = Parameters;

    fn deref(&self) -> &Parameters {
        &self.0
    }
}

/// The summed bit lengths of `primes`, if each is at most 60 bits and 1 modulo 2N.
const fn bits(mut primes: &[u64], log_degree: u32) -> Option<u32> {
    let mut total = 0;
    while let [prime, rest @ ..] = primes {
        if *prime % (2 << log_degree) != 1 || *prime >> 60 != 0 {
            return None;
        }
        total += prime.ilog2() + 1;
        primes = rest;
    }
    Some(total)
}
