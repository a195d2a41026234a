//! The two ways from N bytes to a polynomial's N coefficients, and back.

use std::f64::consts::PI;
use std::iter::successors;
use std::sync::Arc;

use rustfft::num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

/// The paper's Δ = 2^54, on bytes read as fractions of 256.
const LOG_SCALE: u32 = 54 - 8;
const SCALE: f64 = (1u64 << LOG_SCALE) as f64;

pub trait Encoding {
    fn encode(&mut self, values: &[u8], coefficients: &mut [i64]);
    fn decode(&mut self, coefficients: &[i64], values: &mut [u8]);
}

/// Deflate: the values are the coefficients.
pub struct Direct;

impl Encoding for Direct {
    fn encode(&mut self, values: &[u8], coefficients: &mut [i64]) {
        for (coefficient, &value) in coefficients.iter_mut().zip(values) {
            *coefficient = i64::from(value) << LOG_SCALE;
        }
    }

    fn decode(&mut self, coefficients: &[i64], values: &mut [u8]) {
        for (value, coefficient) in values.iter_mut().zip(coefficients) {
            *value = ((coefficient + (1 << (LOG_SCALE - 1))) >> LOG_SCALE) as u8;
        }
    }
}

/// CKKS's own: slot j, which holds two values, is the polynomial at ζ^(5^j) for ζ = exp(πi/N).
///
/// Every such point has X^(N/2) = i, so the polynomial folds to N/2 complex coefficients, and one
/// twist leaves an FFT of half the size.
pub struct Slots {
    to_slots: Arc<dyn Fft<f64>>,
    from_slots: Arc<dyn Fft<f64>>,
    /// ζ^k.
    twist: Vec<Complex64>,
    /// Where the FFT puts each slot.
    places: Vec<usize>,
    points: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Slots {
    pub fn new(degree: usize) -> Self {
        let (slots, mut planner) = (degree / 2, FftPlanner::new());
        let (to_slots, from_slots) =
            (planner.plan_fft_inverse(slots), planner.plan_fft_forward(slots));
        let scratch = to_slots.get_inplace_scratch_len().max(from_slots.get_inplace_scratch_len());
        let exponents = successors(Some(1), |power| Some(power * 5 % (2 * degree)));
        Self {
            to_slots,
            from_slots,
            twist: (0..slots).map(|k| Complex64::cis(PI * k as f64 / degree as f64)).collect(),
            places: exponents.take(slots).map(|exponent| exponent / 4).collect(),
            points: vec![Complex64::ZERO; slots],
            scratch: vec![Complex64::ZERO; scratch],
        }
    }
}

impl Encoding for Slots {
    fn encode(&mut self, values: &[u8], coefficients: &mut [i64]) {
        for (&place, &[re, im]) in self.places.iter().zip(values.as_chunks().0) {
            self.points[place] = Complex64::new(re.into(), im.into());
        }
        self.from_slots.process_with_scratch(&mut self.points, &mut self.scratch);
        let scale = SCALE / self.points.len() as f64;
        let (low, high) = coefficients.split_at_mut(self.points.len());
        for (k, (point, twist)) in self.points.iter().zip(&self.twist).enumerate() {
            let folded = point * twist.conj() * scale;
            [low[k], high[k]] = [folded.re, folded.im].map(|part| part.round_ties_even() as i64);
        }
    }

    fn decode(&mut self, coefficients: &[i64], values: &mut [u8]) {
        let (low, high) = coefficients.split_at(self.points.len());
        for (k, (point, twist)) in self.points.iter_mut().zip(&self.twist).enumerate() {
            *point = Complex64::new(low[k] as f64, high[k] as f64) * twist;
        }
        self.to_slots.process_with_scratch(&mut self.points, &mut self.scratch);
        for (&place, pair) in self.places.iter().zip(values.as_chunks_mut().0) {
            let Complex64 { re, im } = self.points[place];
            *pair = [re, im].map(|part| (part / SCALE + 0.5) as u8);
        }
    }
}

/// A round trip would pass with any invertible map, so this holds it to the definition.
#[test]
fn slots_are_the_polynomial_at_the_powers_of_five() {
    const DEGREE: usize = 16;
    let values: [u8; DEGREE] = std::array::from_fn(|at| (at * at + 7) as u8);
    let mut coefficients = [0; DEGREE];
    Slots::new(DEGREE).encode(&values, &mut coefficients);
    for (slot, &[re, im]) in values.as_chunks().0.iter().enumerate() {
        let root = Complex64::cis(PI * 5f64.powi(slot as i32) / DEGREE as f64);
        let found = coefficients.iter().rfold(Complex64::ZERO, |sum, &c| sum * root + c as f64);
        assert!((found / SCALE - Complex64::new(re.into(), im.into())).norm() < 1e-6);
    }
}
