//! Public-key RNS CKKS as the Boosted-Deflation paper defines it, with each of its two techniques
//! as a switch. It is for timing: it wipes nothing, and its 29 primes exceed the 128-bit limit.

mod encoding;
mod limb;

use std::iter::successors;

use bytemuck::cast_slice_mut;
use encoding::{Direct, Encoding, Slots};
use limb::{LIMB_BYTES, Limb, Scratch};
use veilcast_core::preset::DEEP;
use veilcast_core::random::{Purpose, Seed, Stream, sample};
use veilcast_core::ring::Modulus;
use wasm_bindgen::prelude::*;

const DEGREE: usize = 1 << 16;
const SECRET_WEIGHT: u32 = 64;

#[wasm_bindgen]
pub struct Variant {
    limbs: Vec<Limb>,
    encoding: Box<dyn Encoding>,
    draws: Draws,
    message: Vec<i64>,
    v: Vec<i64>,
    /// Δ·m + e0, and e1.
    addends: [Vec<i64>; 2],
    room: Scratch,
}

#[wasm_bindgen]
impl Variant {
    /// Boost is fewer `primes`. Deflate leaves out the FFT.
    #[wasm_bindgen(constructor)]
    pub fn new(primes: usize, deflate: bool, seed: &[u8]) -> Self {
        let mut draws = Draws { seed: seed.try_into().expect("a seed is 32 bytes"), index: 0 };
        let [mut secret, mut error] = [(); 2].map(|()| vec![0; DEGREE]);
        sample::ternary::<u64>(draws.stream(), SECRET_WEIGHT, cast_slice_mut(&mut secret));
        sample::error_polynomial::<u64>(draws.stream(), cast_slice_mut(&mut error));
        let limb = |prime| Limb::new(prime, &secret, &error, draws.stream());
        Self {
            limbs: chain().take(primes).map(limb).collect(),
            encoding: if deflate { Box::new(Direct) } else { Box::new(Slots::new(DEGREE)) },
            draws,
            message: vec![0; DEGREE],
            v: vec![0; DEGREE],
            addends: [(); 2].map(|()| vec![0; DEGREE]),
            room: [(); 3].map(|()| vec![0; DEGREE]),
        }
    }

    /// Gives both polynomials under each prime in turn.
    pub fn encrypt(&mut self, values: &[u8]) -> Vec<u8> {
        assert_eq!(values.len(), DEGREE);
        self.encoding.encode(values, &mut self.message);
        for addend in &mut self.addends {
            sample::error_polynomial::<u64>(self.draws.stream(), cast_slice_mut(addend));
        }
        self.addends[0].iter_mut().zip(&self.message).for_each(|(sum, term)| *sum += term);
        sample::ephemeral::<u64>(self.draws.stream(), cast_slice_mut(&mut self.v));
        let mut bytes = vec![0; self.limbs.len() * LIMB_BYTES];
        for (limb, out) in self.limbs.iter().zip(bytes.chunks_mut(LIMB_BYTES)) {
            limb.encrypt(&self.v, &self.addends, &mut self.room, out);
        }
        bytes
    }

    /// Decrypts one prime's share of a ciphertext. A server's reply is the share of prime 0.
    pub fn decrypt(&mut self, share: &[u8], prime: usize) -> Vec<u8> {
        let (coefficients, mut values) = (&mut self.message, vec![0; DEGREE]);
        self.limbs[prime].decrypt(share, &mut self.room, coefficients);
        self.encoding.decode(coefficients, &mut values);
        values
    }
}

/// The 60-bit primes that suit the ring, from `deep`'s 2^60 − 2^18 + 1 down.
fn chain() -> impl Iterator<Item = u64> {
    let passes_fermat = |&candidate: &u64| {
        let modulus = Modulus::<u64>::new(candidate);
        [2, 3, 5, 7].iter().all(|&base| modulus.power(base, candidate - 1) == 1)
    };
    successors(Some(DEEP.wire_prime), |last| Some(last - 2 * DEGREE as u64)).filter(passes_fermat)
}

/// The core's generator, with a new stream for each polynomial.
struct Draws {
    seed: Seed,
    index: u64,
}

impl Draws {
    fn stream(&mut self) -> Stream<'_> {
        self.index += 1;
        Stream::new(&self.seed, Purpose::FrameError, &DEEP, self.index)
    }
}
