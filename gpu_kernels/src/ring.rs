use bytemuck::cast_slice;
use veilcast_core::preset::Preset;
use veilcast_core::random::Seed;
use veilcast_core::ring::{Modulus, smallest_root};
use veilcast_core::rlwe::{Secret, SecretKey};
use zeroize::Zeroizing;

use crate::batch::Batch;
use crate::buffer::{Buffer, STORAGE};
use crate::device::Gpu;
use crate::error::{Result, in_range};
use crate::records::{Item, Prime};
use crate::shader::Variant;
use crate::workspace::{Pending, Program, Workspace};

const FORWARD: &[&str] = &["forward_start", "forward_finish"];
const INVERSE: &[&str] = &["inverse_start", "inverse_finish"];

/// A preset's ring modulo some of its primes, with their tables on the GPU.
pub struct Ring {
    gpu: Gpu,
    preset: &'static Preset,
    variant: Variant,
    moduli: Vec<Modulus<u64>>,
    primes: Buffer,
    twiddles: Buffer,
}

impl Ring {
    /// The ring of frames and replies, in the narrowest words that hold its prime.
    pub async fn wire(gpu: &Gpu, preset: &'static Preset) -> Result<Self> {
        Self::new(gpu, preset, preset.is_wide(), &[preset.wire_prime]).await
    }

    /// The ring of evaluation keys, in wide words, with a limb for each of the key primes.
    pub async fn keys(gpu: &Gpu, preset: &'static Preset) -> Result<Self> {
        Self::new(gpu, preset, true, &preset.key_primes().collect::<Vec<_>>()).await
    }

    async fn new(gpu: &Gpu, preset: &'static Preset, wide: bool, primes: &[u64]) -> Result<Self> {
        let variant = Variant { log_degree: preset.log_degree, wide };
        let moduli: Vec<_> = primes.iter().map(|&prime| Modulus::new(prime)).collect();
        let records: Vec<_> = primes.iter().map(|&q| Prime::new(q, variant.word_bits())).collect();
        let powers: Vec<_> = moduli.iter().map(|q| some_twiddles(q, variant.log_degree)).collect();
        let mut batch = Batch::default();
        for (powers, prime) in powers.iter().zip(0..) {
            let item =
                Item { prime, source: batch.input(cast_slice(powers), 64), ..Item::default() };
            batch.push(item, variant.degree(), 2 * variant.word_bits());
        }
        let (ring, verdict) = gpu.checked(|| {
            let primes = Buffer::new(gpu, STORAGE, size_of_val(&records[..]));
            primes.write(0, cast_slice(&records));
            let twiddles = Buffer::new(gpu, STORAGE, batch.output_size);
            let ring = Self { gpu: gpu.clone(), preset, variant, moduli, primes, twiddles };
            Workspace::new(gpu).run(&ring.program(&["expand_twiddles"]), &batch, &ring.twiddles);
            ring
        });
        verdict.await.map(|()| ring)
    }

    /// The NTT forms of polynomials, each given with its limb as N residues. The results are
    /// little-endian words of the ring's width, fully reduced.
    pub fn forward(&self, polynomials: &[(usize, &[u64])]) -> Result<Pending> {
        self.transform(FORWARD, polynomials, |_| 1)
    }

    /// Undoes [`Self::forward`].
    pub fn inverse(&self, polynomials: &[(usize, &[u64])]) -> Result<Pending> {
        self.transform(INVERSE, polynomials, |limb| self.inverse_degree(limb))
    }

    fn transform(
        &self,
        kernels: &'static [&'static str],
        polynomials: &[(usize, &[u64])],
        scale: impl Fn(usize) -> u64,
    ) -> Result<Pending> {
        let mut batch = Batch::default();
        for &(limb, values) in polynomials {
            in_range(limb < self.moduli.len(), "the limb")?;
            in_range(values.len() == self.variant.degree(), "the polynomial's length")?;
            let (source, scale) =
                (batch.input(cast_slice(values), 64), self.raised(limb, scale(limb)));
            batch.begin(Vec::new());
            let item = Item { prime: limb as u32, source, scale, ..Item::default() };
            batch.push(item, values.len(), self.variant.word_bits());
        }
        Workspace::new(&self.gpu).submit(&self.program(kernels), batch)
    }

    /// Operands: for each limb, each secret's NTT form times `scale` and R.
    pub(crate) async fn secrets(
        &self,
        seed: &Seed,
        secrets: &[Secret],
        scale: u64,
    ) -> Result<Buffer> {
        // On the CPU: each draw depends on those before it, which suits no GPU.
        let key = SecretKey::new(self.preset, seed);
        let mut coefficients =
            Zeroizing::new(vec![vec![0u64; self.preset.degree()]; secrets.len()]);
        for (&secret, words) in secrets.iter().zip(coefficients.iter_mut()) {
            key.coefficients(secret, words);
        }
        let mut batch = Batch::default();
        let sources: Vec<_> = coefficients.iter().map(|s| batch.input(cast_slice(s), 64)).collect();
        for limb in 0..self.moduli.len() {
            let scale = self.raised(limb, self.raised(limb, scale));
            for &source in &sources {
                let item = Item { prime: limb as u32, source, scale, ..Item::default() };
                batch.push(item, self.variant.degree(), self.variant.word_bits());
            }
        }
        let (operands, verdict) = self.gpu.checked(|| {
            let operands = Buffer::new(&self.gpu, STORAGE, batch.output_size);
            Workspace::new(&self.gpu).run(&self.program(FORWARD), &batch, &operands);
            operands
        });
        verdict.await.map(|()| operands)
    }

    /// Operands from public values in NTT form, on the first limb, each times `scale` and R.
    pub(crate) async fn public_operands(&self, values: &[u64], scale: u64) -> Result<Buffer> {
        let (scale, width) = (self.raised(0, scale), self.variant.word_bits() as usize / 8);
        let scaled = values.iter().map(|&value| self.moduli[0].product(value, scale));
        let bytes: Vec<_> = scaled.flat_map(|x| x.to_le_bytes().into_iter().take(width)).collect();
        let (operands, verdict) = self.gpu.checked(|| {
            let operands = Buffer::new(&self.gpu, STORAGE, bytes.len());
            operands.write(0, &bytes);
            operands
        });
        verdict.await.map(|()| operands)
    }

    pub(crate) fn program(&self, kernels: &'static [&'static str]) -> Program<'_> {
        Program { ring: self, kernels, operands: None, seeds: None }
    }

    pub(crate) fn inverse_degree(&self, limb: usize) -> u64 {
        self.moduli[limb].inverse(self.variant.degree() as u64)
    }

    /// value·R, which cancels the division in the kernels' `product`.
    fn raised(&self, limb: usize, value: u64) -> u64 {
        let modulus = &self.moduli[limb];
        modulus.product(value, modulus.power(2, self.variant.word_bits().into()))
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn preset(&self) -> &'static Preset {
        self.preset
    }

    pub(crate) fn variant(&self) -> Variant {
        self.variant
    }

    pub(crate) fn tables(&self) -> [&Buffer; 2] {
        [&self.primes, &self.twiddles]
    }
}

/// The twiddles that `expand_twiddles` starts from. Twiddle i is the root to the power rev(i).
fn some_twiddles(modulus: &Modulus<u64>, log_degree: u32) -> Vec<u64> {
    let root = smallest_root(modulus, 1 << log_degree);
    let with_bit = |mut twiddles: Vec<u64>, bit: u32| {
        let step = modulus.power(root, 1 << (log_degree - 1 - bit));
        let doubled: Vec<_> = twiddles.iter().map(|&w| modulus.product(w, step)).collect();
        twiddles.extend(doubled);
        twiddles
    };
    [0..8, 8..log_degree].into_iter().flat_map(|bits| bits.fold(vec![1], with_bit)).collect()
}
