use veilcast_core::deflation::{Decoding, Lane};
use veilcast_core::preset::Preset;
use veilcast_core::random::Seed;
use veilcast_core::rlwe::Secret;
use veilcast_core::wire::{self, Reply};

use crate::batch::Batch;
use crate::buffer::Buffer;
use crate::device::Gpu;
use crate::error::Result;
use crate::records::{Item, Packed};
use crate::ring::Ring;
use crate::workspace::{Pending, Program, Workspace};

/// What a reply's values become.
#[derive(Debug, Clone, Copy)]
pub enum Form {
    /// A byte each.
    Bytes(Decoding),
    /// Each value's turn plus this origin, in four little-endian bytes.
    Turns(u32),
}

/// Decrypts the server's replies.
pub struct Decryptor {
    ring: Ring,
    secret: Buffer,
    workspace: Workspace,
    lane: Lane,
}

impl Decryptor {
    /// A decryptor for one lane's replies to the key of this seed.
    pub async fn new(gpu: &Gpu, preset: &'static Preset, key: &Seed, lane: Lane) -> Result<Self> {
        let ring = Ring::wire(gpu, preset).await?;
        let secret = if lane == Lane::Boot { Secret::Main } else { Secret::Sparse };
        let secret = ring.secrets(key, &[secret], ring.inverse_degree(0)).await?;
        Ok(Self { ring, secret, workspace: Workspace::new(gpu), lane })
    }

    /// Starts on whole reply messages. Whether it succeeds depends on their headers alone.
    pub fn decrypt(&mut self, replies: &[(&[u8], Form)]) -> Result<Pending> {
        let mut batch = Batch::default();
        for &(message, form) in replies {
            let Reply { c1, c0, .. } = Reply::parse(self.ring.preset(), message)?;
            // Both parts end the message, and `c1` is whole words, so one upload serves.
            let [c1_size, c0_size] = [c1, c0].map(|part| wire::Packed::size(part.bits, part.count));
            let c1 = batch.input(&message[message.len() - c1_size - c0_size..], c1.bits);
            let source = Packed { start: c1.start + 8 * c1_size as u32, bits: c0.bits };
            let (Decoding { origin, span, low }, bits) = match form {
                Form::Bytes(decoding) => (decoding, 8),
                Form::Turns(origin) => (Decoding { origin, span: 0, low: 0 }, 32),
            };
            let item = Item {
                boot_order: (self.lane == Lane::Boot).into(),
                span: span.into(),
                low: low.into(),
                origin,
                source,
                c1,
                ..Item::default()
            };
            batch.begin(Vec::new());
            batch.push(item, c0.count, bits);
        }
        let program = self.ring.program(&["decrypt_start", "multiply", "decrypt_finish"]);
        self.workspace.submit(&Program { operands: Some(&self.secret), ..program }, batch)
    }
}
