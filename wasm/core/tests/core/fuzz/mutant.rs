use fastrand::Rng;
use veilcast_core::preset::Preset;
use veilcast_core::wire::Kind;

use super::format;
use crate::reference;

/// Past the largest message that a socket takes.
const ROOM: usize = (1 << 20) + 64;

/// A valid message that is changed in place and put back, since copies would take most of the time.
pub struct Specimen {
    preset: &'static Preset,
    kind: Kind,
    /// The message, and then noise for a mutant to grow into.
    bytes: Vec<u8>,
    length: usize,
    undo: Vec<(usize, u8)>,
}

impl Specimen {
    pub fn new(preset: &'static Preset, kind: Kind, mut bytes: Vec<u8>) -> Self {
        assert!(format::allows(preset, kind, &bytes));
        let length = bytes.len();
        bytes.resize(length + ROOM, 0);
        Rng::with_seed(length as u64).fill(&mut bytes[length..]);
        Self { preset, kind, bytes, length, undo: Vec::new() }
    }

    pub fn mutant(&mut self, rng: &mut Rng) -> &[u8] {
        for (at, byte) in self.undo.drain(..).rev() {
            self.bytes[at] = byte;
        }
        for _ in 0..rng.usize(..4) {
            self.edit(rng);
        }
        if self.kind == Kind::SecretKey && rng.bool() {
            let sound = reference::stored_key(self.bytes[6..38].try_into().unwrap());
            self.write(38, &sound[38..]);
        }
        let fitted = format::length(self.preset, self.kind, &self.bytes).unwrap_or(self.length);
        let length = match rng.u8(..10) {
            0 => rng.usize(..80),
            1 => rng.usize(..self.bytes.len()),
            2 => fitted + rng.usize(1..9),
            3 => fitted - rng.usize(1..9),
            4 => self.length,
            // A changed header gets past the check of its length.
            _ => fitted,
        };
        if length == self.length && self.undo.iter().all(|&(at, _)| at >= length) {
            return self.mutant(rng);
        }
        &self.bytes[..length.min(self.bytes.len())]
    }

    fn edit(&mut self, rng: &mut Rng) {
        let anywhere = rng.usize(..self.length);
        match rng.u8(..8) {
            0 => self.write(rng.usize(..6), &[rng.u8(..10)]),
            1 => self.write(rng.usize(..72), &[rng.u8(..)]),
            2 => self.write(anywhere, &[self.bytes[anywhere] ^ 1 << rng.u8(..8)]),
            // Sixteen bytes of ones hold a whole value that is past any prime.
            3 => self.write(anywhere, &[*rng.choice(&[0, 255]).unwrap(); 16]),
            _ => {
                let &(at, size) = rng.choice(format::fields(self.kind)).unwrap();
                let size = size.min(8);
                let old = format::field(&self.bytes, at, size).unwrap() as u64;
                self.write(at, &self.near_an_edge(old, rng).to_le_bytes()[..size]);
            }
        }
    }

    fn near_an_edge(&self, old: u64, rng: &mut Rng) -> u64 {
        let preset = self.preset;
        let pieces = 9 * preset.digits * (preset.chain.len() + preset.special.len());
        let edges = [preset.degree() as u64, preset.finest_rounding.into(), pieces as u64, old, 0];
        let edge = match rng.u8(..4) {
            0 => 1 << rng.u8(..64),
            1 => rng.u64(..) >> rng.u8(40..64),
            _ => *rng.choice(&edges).unwrap(),
        };
        edge.wrapping_add_signed(rng.i64(-2..=2))
    }

    fn write(&mut self, start: usize, bytes: &[u8]) {
        for (at, &byte) in (start..).zip(bytes) {
            if self.bytes[at] != byte {
                self.undo.push((at, std::mem::replace(&mut self.bytes[at], byte)));
            }
        }
    }
}
