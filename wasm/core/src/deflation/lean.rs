//! Encryption in one polynomial of memory, for a device with no heap. Nothing is kept between
//! ciphertexts: the secret is drawn and transformed again, and its partner arrives in runs.

use zeroize::Zeroize;

use super::draft::Draft;
use super::{Lane, Plain, Series};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::{Seed, Stream, sample};
use crate::ring::lanes::Lanes;
use crate::ring::{Evaluations, Modulus, Ntt, Powers, Word};
use crate::rlwe::{Secret, SecretKey};
use crate::wire::{PublicKey, Sink};

enum Key<'a> {
    Secret(&'a SecretKey),
    Public(PublicKey<'a>),
}

/// Makes the same bytes as the other encryptors, in N words that the caller lends it. `W` must
/// be the wire prime's word.
pub struct LeanEncryptor<'a, W: Word> {
    key: Key<'a>,
    preset: &'static Preset,
    lane: Lane,
    series: Series,
    ntt: Ntt<W, Powers<W>>,
}

impl<'a, W: Word> LeanEncryptor<'a, W> {
    /// `entropy` must be fresh from a secure generator: the public seed, then the error seed.
    pub fn with_secret_key(key: &'a SecretKey, lane: Lane, entropy: &[Seed; 2]) -> Result<Self> {
        Self::new(Key::Secret(key), key.preset(), lane, Series::new(&entropy[0], &entropy[1]))
    }

    /// `error_seed` must be fresh from a secure generator.
    pub fn with_public_key(key: PublicKey<'a>, lane: Lane, error_seed: &Seed) -> Result<Self> {
        Self::new(Key::Public(key), key.preset, lane, Series::new(key.seed, error_seed))
    }

    fn new(key: Key<'a>, preset: &'static Preset, lane: Lane, series: Series) -> Result<Self> {
        ensure(preset.is_wide() == (W::BITS == 64), Error::Preset)?;
        let ntt = Ntt::without_table(Modulus::new(preset.wire_prime), preset.degree());
        Ok(Self { key, preset, lane, series, ntt })
    }

    /// Writes one ciphertext, with these widths of `c0` and, under a public key, of `c1`. It works
    /// in `words`, which must have N of them, and leaves them zero.
    pub fn encrypt(
        &mut self,
        plain: Plain,
        bits: [u32; 2],
        words: &mut [W],
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let (preset, ntt, modulus) = (self.preset, &self.ntt, &self.ntt.modulus());
        ensure(words.len() == preset.degree(), Error::Range("the working memory"))?;
        let over_n = modulus.inverse(preset.degree() as u64);
        let drawn =
            |stream| move |at, run: &mut [W]| sample::uniform_from(stream, modulus, at, run);
        match &self.key {
            Key::Secret(key) => {
                let draft = Draft::seeded(preset, &mut self.series, plain, bits[0], sink)?;
                let secret = key.evaluations(Secret::Sparse, ntt, words);
                let product = multiply(modulus, secret, over_n, &drawn(draft.seeded_c1()));
                draft.finish(modulus, ntt.inverse_in(self.lane.order(), product));
            }
            Key::Public(key) => {
                let mut draft = Draft::public(preset, &mut self.series, plain, bits, sink)?;
                let (scale, a) = (preset.wire_prime - over_n, PublicKey::mask(preset, key.seed));
                let product = multiply(modulus, draft.ephemeral(ntt, words), scale, &drawn(a));
                draft.send_c1(modulus, ntt.inverse(product).0);
                let b = |at, run: &mut [W]| key.b.read(at, run);
                let product = multiply(modulus, draft.ephemeral(ntt, words), scale, &b);
                draft.finish(modulus, ntt.inverse_in(self.lane.order(), product));
            }
        }
        words.zeroize();
        Ok(())
    }
}

/// Multiplies by `scale`, and by a polynomial whose runs `read` gives.
#[inline(never)]
fn multiply<'a, W: Word>(
    modulus: &Modulus<W>,
    Evaluations(words): Evaluations<'a, W>,
    scale: u64,
    read: &dyn Fn(usize, &mut [W]),
) -> Evaluations<'a, W> {
    let (scale, mut run) = (modulus.constant(scale), [W::default(); Stream::BATCH]);
    for (at, words) in words.chunks_exact_mut(Stream::BATCH).enumerate() {
        read(at * Stream::BATCH, &mut run);
        for (words, &other) in words.as_chunks_mut().0.iter_mut().zip(run.as_chunks().0) {
            let scaled = modulus.mul(Lanes::new(*words), scale);
            *words = modulus.product_of(scaled, Lanes::new(other)).words();
        }
    }
    Evaluations(words)
}
