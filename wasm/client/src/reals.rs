//! Real numbers to and from turns. In JavaScript a whole number costs less than a fraction, and a
//! server could time the difference. Here nothing branches on a value.

use std::hint::black_box;

use wasm_bindgen::prelude::*;

const TURN: f64 = (1u64 << 32) as f64;

/// The turns of (value − middle) × gain.
#[wasm_bindgen(js_name = realsToTurns)]
pub fn reals_to_turns(values: &[f64], middle: f64, gain: f64) -> Vec<u32> {
    values.iter().map(|value| nearest((value - middle) * gain * TURN)).collect()
}

/// low + span × turn, for each turn.
#[wasm_bindgen(js_name = turnsToReals)]
pub fn turns_to_reals(turns: &[u32], span: f64, low: f64) -> Vec<f64> {
    turns.iter().map(|&turn| low + span * f64::from(turn) / TURN).collect()
}

/// Each value rounded, and clamped to 0..255.
#[wasm_bindgen(js_name = realsToBytes)]
pub fn reals_to_bytes(values: &[f64]) -> Vec<u8> {
    // Floats from zero up have the same order as their bits.
    let white = 255f64.to_bits() as i64;
    let clamp = |bits: i64| white - at_least_zero(white - at_least_zero(bits));
    let byte = |value: &f64| nearest(f64::from_bits(clamp(value.to_bits() as i64) as u64)) as u8;
    values.iter().map(byte).collect()
}

/// The nearest whole number modulo 2^32, for sizes below 2^51: the sum has no room for a fraction.
fn nearest(value: f64) -> u32 {
    (value + (3u64 << 51) as f64).to_bits() as u32
}

/// The sign is hidden from the compiler, which could turn its use into a branch.
fn at_least_zero(value: i64) -> i64 {
    value & !black_box(value >> 63)
}
