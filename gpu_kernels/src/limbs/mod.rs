//! The server's kernels: transforms, sums of products and base conversion, on single limbs.
//!
//! They hold no secret, and use 64-bit integers, which browsers do not offer. A [`Script`] is
//! written once, and then runs for a whole batch of jobs with each dispatch.

mod batch;
mod device;
mod script;

pub use batch::{Input, Job, Output, Running};
pub use device::{Adapter, Device, Loaded};
pub use script::{Conversion, Factor, Script, Share, Slot, Sum, Transform};
pub use wgpu::Buffer;

/// The most products in a sum.
pub const MAX_TERMS: usize = 16;
/// The most limbs that a conversion reads.
pub const MAX_SOURCES: usize = 10;

/// Mirrors `Prime` in `shaders/limbs/bindings.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Prime {
    /// Of at most 60 bits.
    pub value: u64,
    /// ⌊2^(63 + bits) / value⌋.
    pub barrett: u64,
    /// Its bit length.
    pub bits: u32,
    /// ⌊2^(27 + bits) / value⌋.
    pub reciprocal: u32,
}
