use std::ops::Range;

use crate::records::{Item, Packed};

/// The most coefficients in a batch's polynomials, so that its buffers are within WebGPU's limits.
/// It is 256 ciphertexts of `video`. A public-key ciphertext has two polynomials.
pub const MAX_COEFFICIENTS: usize = 1 << 23;

/// Work for the GPU, and the places of its inputs and results.
#[derive(Default)]
pub struct Batch<'a> {
    pub items: Vec<Item>,
    /// Each input, after its offset in bytes.
    pub inputs: Vec<(usize, &'a [u8])>,
    pub input_size: usize,
    pub output_size: usize,
    pub messages: Vec<Message>,
}

/// A result: bytes known beforehand, then a part of the output.
pub struct Message {
    pub header: Vec<u8>,
    pub body: Range<usize>,
}

impl<'a> Batch<'a> {
    /// Adds values of `bits` each to the input.
    pub fn input(&mut self, bytes: &'a [u8], bits: u32) -> Packed {
        let start = self.input_size;
        self.inputs.push((start, bytes));
        self.input_size += bytes.len().next_multiple_of(4);
        Packed { start: (8 * start) as u32, bits }
    }

    /// Starts a message. The results of the items that follow are its body.
    pub fn begin(&mut self, header: Vec<u8>) {
        self.messages.push(Message { header, body: self.output_size..self.output_size });
    }

    /// Adds an item whose result is `count` values of `bits` each.
    pub fn push(&mut self, item: Item, count: usize, bits: u32) {
        let start = self.output_size;
        // Kernels write whole runs of 32 values.
        self.output_size += count.div_ceil(32) * 4 * bits as usize;
        if let Some(message) = self.messages.last_mut() {
            message.body.end = start + veilcast_core::wire::Packed::size(bits, count);
        }
        let result = Packed { start: (8 * start) as u32, bits };
        self.items.push(Item { count: count as u32, result, ..item });
    }
}
