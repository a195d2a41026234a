//! Arithmetic in Z_q[X]/(X^N + 1), for primes in 32-bit or 64-bit words.
//!
//! No branch and no index here depends on a residue, so residues may be secret.

pub mod lanes;
mod modulus;
mod ntt;
mod poly;
mod word;

pub use modulus::{Factor, Modulus};
pub use ntt::{ForwardNtt, InverseNtt, smallest_root};
pub use poly::{Coefficients, Evaluations, Multiplier};
pub use word::Word;
