//! The paper's Algorithms 1 and 2 under one prime. Ciphertexts travel in NTT form.

use veilcast_core::random::{Stream, sample};
use veilcast_core::ring::lanes::Lanes;
use veilcast_core::ring::{Coefficients, Evaluations, Modulus, Multiplier, Ntt};

use crate::DEGREE;

/// Two residues of 60 bits.
type Pair = [u8; 15];
const POLYNOMIAL_BYTES: usize = DEGREE / 2 * size_of::<Pair>();
pub const LIMB_BYTES: usize = 2 * POLYNOMIAL_BYTES;

/// One prime's share of the keys.
pub struct Limb {
    modulus: Modulus<u64>,
    ntt: Ntt<u64>,
    public: [Multiplier<u64>; 2],
    secret: Multiplier<u64>,
}

/// Room for three polynomials, which all limbs share.
pub type Scratch = [Vec<u64>; 3];

impl Limb {
    /// The public key is (a·secret + error, a), so decrypting subtracts where the paper adds.
    pub fn new(prime: u64, secret: &[i64], error: &[i64], uniform: Stream) -> Self {
        let modulus = Modulus::new(prime);
        let ntt = Ntt::new(modulus, DEGREE);
        let [mut a, mut b, mut words] = [(); 3].map(|()| vec![0; DEGREE]);
        let secret = Multiplier::new(modulus, transform(&ntt, secret, &mut words), 1);
        sample::uniform(uniform, &modulus, &mut a);
        b.copy_from_slice(&a);
        secret.apply(Evaluations(&mut b));
        add(&modulus, &mut b, transform(&ntt, error, &mut words).0);
        let public = [b, a].map(|mut part| Multiplier::new(modulus, Evaluations(&mut part), 1));
        Self { modulus, ntt, public, secret }
    }

    /// Writes v·pk + addends, with three transforms.
    pub fn encrypt(&self, v: &[i64], addends: &[Vec<i64>; 2], room: &mut Scratch, out: &mut [u8]) {
        let [v_values, sum, words] = room;
        transform(&self.ntt, v, v_values);
        for (part, out) in out.chunks_mut(POLYNOMIAL_BYTES).enumerate() {
            sum.copy_from_slice(v_values);
            self.public[part].apply(Evaluations(sum));
            add(&self.modulus, sum, transform(&self.ntt, &addends[part], words).0);
            pack(sum, out);
        }
    }

    /// Gives c0 − c1·secret, centred, with one transform.
    pub fn decrypt(&self, bytes: &[u8], [c0, c1, _]: &mut Scratch, out: &mut [i64]) {
        let (modulus, prime) = (self.modulus, self.modulus.prime());
        unpack(&bytes[..POLYNOMIAL_BYTES], c0);
        unpack(&bytes[POLYNOMIAL_BYTES..], c1);
        self.secret.apply(Evaluations(c1));
        c1.iter_mut().for_each(|word| *word = 2 * prime - *word);
        add(&modulus, c0, c1);
        self.ntt.inverse(Evaluations(c0));
        let scale = modulus.constant(modulus.inverse(DEGREE as u64));
        for (out, &words) in out.as_chunks_mut().0.iter_mut().zip(c0.as_chunks().0) {
            let residues = modulus.reduce(modulus.mul(Lanes::new(words), scale)).words();
            *out = residues.map(|x| x as i64 - (prime * u64::from(x > prime / 2)) as i64);
        }
    }
}

fn transform<'a>(ntt: &Ntt<u64>, signed: &[i64], out: &'a mut [u64]) -> Evaluations<'a, u64> {
    // The transform takes residues below twice the prime.
    let prime = ntt.modulus().prime();
    for (word, &value) in out.iter_mut().zip(signed) {
        *word = prime.wrapping_add_signed(value);
    }
    ntt.forward(Coefficients(out))
}

/// Adds terms below 4q to sums below 2q, and reduces fully.
fn add(modulus: &Modulus<u64>, sums: &mut [u64], terms: &[u64]) {
    for (sum, &term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
        *sum = modulus.reduce(modulus.reduce(Lanes::new(term)) + Lanes::new(*sum)).words();
    }
}

fn pack(words: &[u64], bytes: &mut [u8]) {
    let pairs: &mut [Pair] = bytes.as_chunks_mut().0;
    for (pair, &[low, high]) in pairs.iter_mut().zip(words.as_chunks().0) {
        let [packed @ .., _] = (u128::from(low) | u128::from(high) << 60).to_le_bytes();
        *pair = packed;
    }
}

fn unpack(bytes: &[u8], words: &mut [u64]) {
    let pairs: &[Pair] = bytes.as_chunks().0;
    for (pair, words) in pairs.iter().zip(words.as_chunks_mut().0) {
        let at = |start: usize| u64::from_le_bytes(std::array::from_fn(|k| pair[start + k]));
        *words = [at(0) << 4 >> 4, at(7) >> 4];
    }
}
