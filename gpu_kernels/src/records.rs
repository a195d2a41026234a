//! The structs of `shaders/shared/bindings.wgsl`, which describes their fields.

use bytemuck::{Pod, Zeroable};
use veilcast_core::random::Seed;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Prime {
    value: u64,
    mask: u64,
    inverse: u64,
    radix_squared: u64,
    turn_whole: u64,
    turn_fraction: u64,
}

impl Prime {
    pub fn new(value: u64, word_bits: u32) -> Self {
        let (q, radix) = (u128::from(value), 1u128 << word_bits);
        // Each Newton step doubles the inverse's correct bits.
        let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(value.wrapping_mul(x)));
        Self {
            value,
            mask: u64::MAX >> value.leading_zeros(),
            inverse: (0..6).fold(1, newton),
            radix_squared: ((radix % q).pow(2) % q) as u64,
            turn_whole: (radix / q) as u64,
            turn_fraction: (radix % q * radix / q) as u64,
        }
    }
}

/// The public seed, then the secret one.
pub type Job = [Seed; 2];

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Packed {
    pub start: u32,
    pub bits: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Item {
    pub mask_nonce: [u32; 4],
    pub error_nonce: [u32; 4],
    pub scale: u64,
    pub source: Packed,
    pub c1: Packed,
    pub result: Packed,
    pub prime: u32,
    pub count: u32,
    pub boot_order: u32,
    pub table: u32,
    pub origin: u32,
    pub span: u32,
    pub low: i32,
    pub operand: u32,
    pub old_secret: u32,
    pub squared: u32,
    pub element: u32,
    pub padding: u32,
}
