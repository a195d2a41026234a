//! From complex slots to the nearest integer polynomial.

use std::f64::consts::PI;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

/// A polynomial in X^(N / terms), whose coefficients are `mantissas` times 2^`exponent`.
pub struct Encoded {
    pub mantissas: Vec<i64>,
    pub exponent: u32,
}

/// More than a double holds, and far enough inside the widest prime to be lifted from it.
const MANTISSA_BITS: i32 = 57;

/// Slot j is a polynomial's value at ζ^(5^j). Those exponents are the ones that are 1 modulo 4,
/// where X^(N/2) is i. So the two halves of the coefficients make one complex transform.
pub struct Encoder {
    /// For each period of the slots, by its logarithm.
    transforms: Vec<Arc<dyn Fft<f64>>>,
    /// ζ^−k.
    twists: Vec<Complex64>,
}

impl Encoder {
    pub fn new(degree: usize) -> Self {
        let mut planner = FftPlanner::new();
        let twist = |k| Complex64::cis(-PI * k as f64 / degree as f64);
        Self {
            transforms: (0..degree.ilog2()).map(|log| planner.plan_fft_forward(1 << log)).collect(),
            twists: (0..degree / 2).map(twist).collect(),
        }
    }

    /// From one period of the slots, as pairs of doubles.
    pub fn encode(&self, bytes: &[u8]) -> Result<Encoded> {
        let (period, slots) = (bytes.len() / 16, self.twists.len());
        let whole = bytes.len().is_power_of_two() && (1..=slots).contains(&period);
        ensure!(whole, "a plaintext's period does not divide the slots");
        let (mut values, mut power) = (vec![Complex64::ZERO; period], 1);
        for pair in bytes.chunks_exact(16) {
            let [re, im]: [f64; 2] = bytemuck::pod_read_unaligned(pair);
            values[power / 4] = Complex64::new(re, im) / period as f64;
            power = (5 * power) & (4 * period - 1);
        }
        self.transforms[period.ilog2() as usize].process(&mut values);
        for (value, twist) in values.iter_mut().zip(self.twists.iter().step_by(slots / period)) {
            *value *= twist;
        }

        let reals = || values.iter().map(|z| z.re).chain(values.iter().map(|z| z.im));
        ensure!(reals().all(f64::is_finite), "a plaintext is not finite");
        let largest = reals().fold(1.0, |most, real| real.abs().max(most));
        let exponent = (largest.log2().ceil() as i32 - MANTISSA_BITS).max(0);
        let unit = 0.5f64.powi(exponent);
        let mantissas = reals().map(|real| (real * unit).round() as i64).collect();
        Ok(Encoded { mantissas, exponent: exponent as u32 })
    }
}
