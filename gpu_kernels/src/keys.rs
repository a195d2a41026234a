use std::ops::Range;

use veilcast_core::preset::Preset;
use veilcast_core::random::{Purpose, Seed};
use veilcast_core::rlwe::{EvaluationKey, KeyPlace, Secret, SecretKey};
use veilcast_core::wire::Kind;
use zeroize::Zeroizing;

use crate::batch::Batch;
use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::error::Result;
use crate::formats::{header, nonce};
use crate::records::{Item, Job};
use crate::ring::Ring;
use crate::workspace::{Pending, Program, Workspace};

/// Makes the pieces of a key set.
pub struct KeyGenerator {
    ring: Ring,
    /// The main secret and then the sparse one, on each limb in turn.
    secrets: Buffer,
    // Boxed, so that moving the generator leaves no copy behind.
    seeds: Box<Zeroizing<Job>>,
    workspace: Workspace,
}

impl KeyGenerator {
    /// A generator for the key of this seed.
    pub async fn new(gpu: &Gpu, preset: &'static Preset, key: &Seed) -> Result<Self> {
        let ring = Ring::keys(gpu, preset).await?;
        Ok(Self {
            secrets: ring.secrets(key, &[Secret::Main, Secret::Sparse], 1).await?,
            seeds: Box::new(Zeroizing::new([SecretKey::new(preset, key).public_seed(), *key])),
            workspace: Workspace::new(gpu),
            ring,
        })
    }

    /// Starts on the messages of the pieces with these indices.
    pub fn pieces(&mut self, indices: Range<usize>) -> Result<Pending> {
        let preset = self.ring.preset();
        let mut batch = Batch::default();
        for index in indices {
            let place = KeyPlace::of(preset, index)?;
            let fields = [&(index as u16).to_le_bytes()[..], &self.seeds[0]];
            batch.begin(header(Kind::KeyPiece, preset, &fields));
            batch.push(item(preset, place), preset.degree(), place.prime.ilog2() + 1);
        }
        let program = Program {
            ring: &self.ring,
            kernels: &["key_start", "key_finish"],
            operands: Some(&self.secrets),
            seeds: Some(&self.seeds),
        };
        self.workspace.submit(&program, batch)
    }
}

fn item(preset: &Preset, place: KeyPlace) -> Item {
    let [main, sparse] = [0, 1].map(|secret| 2 * place.limb as u32 + secret);
    let kind = place.kind(preset);
    let order = 2 * preset.degree() as u64;
    let element = match kind {
        // Modulo 2N, 1/k is k^(N − 1), which is the product of k's repeated squares.
        EvaluationKey::Galois(k) => {
            (0..preset.log_degree).fold(1, |power, _| power * power * k % order)
        }
        _ => 1,
    };
    Item {
        mask_nonce: nonce(Purpose::KeyMask, preset, place.mask_index()),
        error_nonce: nonce(Purpose::KeyError, preset, place.error_index()),
        prime: place.limb as u32,
        scale: place.gadget(preset),
        operand: if kind == EvaluationKey::ToSparse { sparse } else { main },
        old_secret: if kind == EvaluationKey::ToMain { sparse } else { main },
        squared: (kind == EvaluationKey::Relinearise).into(),
        element: element as u32,
        ..Item::default()
    }
}
