use bytemuck::cast_slice;
use veilcast_core::deflation::Lane;
use veilcast_core::preset::Preset;
use veilcast_core::random::{Purpose, Seed, Stream, sample};
use veilcast_core::ring::{Modulus, Word};
use veilcast_core::rlwe::Secret;
use veilcast_core::wire::{Kind, PublicCiphertext, PublicKey};

use crate::batch::Batch;
use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::error::{Result, in_range};
use crate::formats::{header, nonce};
use crate::records::Item;
use crate::ring::Ring;
use crate::workspace::{Pending, Program, Workspace};

/// The 1 to N values that one ciphertext carries.
#[derive(Clone, Copy)]
pub enum Plain<'a> {
    /// Bytes, each at its turn in a table.
    Samples(&'a [u8], &'a [u32; 256]),
    /// Values that are turns already.
    Turns(&'a [u32]),
}

/// Where in a series a batch starts. The caller owns the series, and must spend the batch's
/// counters before it lets any of the batch's bytes go: two frames under one counter reveal both.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    /// The public seed, then the secret error seed.
    pub seeds: &'a [Seed; 2],
    /// The first ciphertext's counter.
    pub counter: u64,
}

/// Encrypts under the sparse secret and a seeded `c1`.
pub struct Encryptor(Masker);

impl Encryptor {
    /// An encryptor for the key of this seed.
    pub async fn new(gpu: &Gpu, preset: &'static Preset, key: &Seed, lane: Lane) -> Result<Self> {
        let ring = Ring::wire(gpu, preset).await?;
        let operands = ring.secrets(key, &[Secret::Sparse], ring.inverse_degree(0)).await?;
        Ok(Self(Masker { workspace: Workspace::new(gpu), ring, operands, lane }))
    }

    /// Starts on a ciphertext message for each of `plains`, keeping the top `bits` of `c0`.
    pub fn encrypt(&mut self, position: Position, plains: &[Plain], bits: u32) -> Result<Pending> {
        let preset = self.0.ring.preset();
        check_width(preset, bits)?;
        let mut batch = Batch::default();
        for (counter, c0) in self.0.c0_items(&mut batch, position, plains)? {
            let (number, count) = (counter.to_le_bytes(), c0.count.to_le_bytes());
            let fields = [&number[..], &count, &[bits as u8], &position.seeds[0]];
            batch.begin(header(Kind::Ciphertext, preset, &fields));
            let mask_nonce = nonce(Purpose::FrameMask, preset, counter);
            batch.push(Item { mask_nonce, ..c0 }, c0.count as usize, bits);
        }
        self.0.submit(&["seeded_start", "encrypt_finish"], position, batch)
    }
}

/// Encrypts with a public key alone.
pub struct PublicEncryptor(Masker);

impl PublicEncryptor {
    /// An encryptor for this key.
    pub async fn new(gpu: &Gpu, key: &PublicKey<'_>, lane: Lane) -> Result<Self> {
        let preset = key.preset;
        let ring = Ring::wire(gpu, preset).await?;
        let mut halves = if preset.is_wide() { a_of::<u64>(key) } else { a_of::<u32>(key) };
        halves.resize(2 * preset.degree(), 0);
        key.b.read(0, &mut halves[preset.degree()..]);
        let scale = preset.wire_prime - ring.inverse_degree(0);
        let operands = ring.public_operands(&halves, scale).await?;
        Ok(Self(Masker { workspace: Workspace::new(gpu), ring, operands, lane }))
    }

    /// Starts on a message for each of `plains`, keeping these top bits of `c0` and of `c1`. Under
    /// a wide wire prime it keeps whole residues instead.
    pub fn encrypt(
        &mut self,
        position: Position,
        plains: &[Plain],
        bits: [u32; 2],
    ) -> Result<Pending> {
        let preset = self.0.ring.preset();
        if !preset.is_wide() {
            bits.into_iter().try_for_each(|bits| check_width(preset, bits))?;
        }
        let [c0_bits, c1_bits] = PublicCiphertext::widths(preset, bits);
        let mut batch = Batch::default();
        for (counter, c0) in self.0.c0_items(&mut batch, position, plains)? {
            let (number, count) = (counter.to_le_bytes(), c0.count.to_le_bytes());
            let fields = [&number[..], &count, &[c0_bits as u8, c1_bits as u8]];
            batch.begin(header(Kind::PublicCiphertext, preset, &fields));
            let [mask_nonce, error_nonce] =
                [Purpose::Ephemeral, Purpose::C1Error].map(|what| nonce(what, preset, counter));
            let c1 = Item { mask_nonce, error_nonce, ..Item::default() };
            batch.push(c1, preset.degree(), c1_bits);
            batch.push(Item { mask_nonce, operand: 1, ..c0 }, c0.count as usize, c0_bits);
        }
        self.0.submit(&["ephemeral_start", "multiply", "encrypt_finish"], position, batch)
    }
}

/// What both kinds of encryptor share.
struct Masker {
    ring: Ring,
    operands: Buffer,
    workspace: Workspace,
    lane: Lane,
}

impl Masker {
    /// Adds `plains` to the input, and gives each one's counter and the item for its `c0`.
    fn c0_items<'a>(
        &self,
        batch: &mut Batch<'a>,
        position: Position,
        plains: &[Plain<'a>],
    ) -> Result<Vec<(u64, Item)>> {
        let preset = self.ring.preset();
        in_range(position.counter.checked_add(plains.len() as u64).is_some(), "the counter")?;
        let mut tables: Vec<(&[u32; 256], u32)> = Vec::new();
        let items = plains.iter().zip(position.counter..).map(|(&plain, counter)| {
            let (source, count, table) = match plain {
                Plain::Turns(turns) => (batch.input(cast_slice(turns), 32), turns.len(), 0),
                Plain::Samples(samples, table) => {
                    let known = tables.iter().find(|(known, _)| *known == table).map(|&(_, at)| at);
                    let at = known.unwrap_or_else(|| {
                        let at = batch.input(cast_slice(table), 32).start / 32;
                        tables.push((table, at));
                        at
                    });
                    (batch.input(samples, 8), samples.len(), at)
                }
            };
            in_range((1..=preset.degree()).contains(&count), "the sample count")?;
            let item = Item {
                error_nonce: nonce(Purpose::FrameError, preset, counter),
                boot_order: (self.lane == Lane::Boot).into(),
                count: count as u32,
                source,
                table,
                ..Item::default()
            };
            Ok((counter, item))
        });
        items.collect()
    }

    fn submit(
        &mut self,
        kernels: &'static [&'static str],
        position: Position,
        batch: Batch,
    ) -> Result<Pending> {
        let (operands, seeds) = (Some(&self.operands), Some(position.seeds));
        self.workspace.submit(&Program { ring: &self.ring, kernels, operands, seeds }, batch)
    }
}

fn check_width(preset: &Preset, bits: u32) -> Result<()> {
    in_range((1..=preset.finest_rounding).contains(&bits), "the bit width")
}

/// A public key's `a`, drawn in the wire prime's words.
fn a_of<W: Word>(key: &PublicKey) -> Vec<u64> {
    let stream = Stream::new(key.seed, Purpose::PublicKeyMask, key.preset, 0);
    let mut words = vec![W::default(); key.preset.degree()];
    sample::uniform(stream, &Modulus::new(key.preset.wire_prime), &mut words);
    words.into_iter().map(W::into).collect()
}
