//! Arithmetic in Z_q[X]/(X^N + 1), for primes in 32-bit or 64-bit words.
//!
//! No branch and no index here depends on a residue, so residues may be secret.

mod arithmetic;
mod automorphism;
#[cfg(feature = "alloc")]
mod convolver;
pub mod lanes;
mod modulus;
#[cfg(feature = "alloc")]
mod multiplier;
mod ntt;
mod poly;
mod twiddles;
mod word;

pub use automorphism::automorphism;
#[cfg(feature = "alloc")]
pub use convolver::{Convolver, Form};
pub use modulus::{Factor, Modulus};
#[cfg(feature = "alloc")]
pub use multiplier::Multiplier;
pub use ntt::{Ntt, Order};
pub use poly::{Coefficients, Evaluations};
pub use twiddles::{Powers, Twiddles, smallest_root};
pub use word::Word;
