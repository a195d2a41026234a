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
    values.iter().map(|&value| nearest(clamp(value, 0.0, 255.0)) as u8).collect()
}

/// Each value clamped to low..high.
#[wasm_bindgen(js_name = clampReals)]
pub fn clamp_reals(values: &[f64], low: f64, high: f64) -> Vec<f64> {
    values.iter().map(|&value| clamp(value, low, high)).collect()
}

/// The nearest whole number modulo 2^32, for sizes below 2^51: the sum has no room for a fraction.
fn nearest(value: f64) -> u32 {
    (value + (3u64 << 51) as f64).to_bits() as u32
}

fn clamp(value: f64, low: f64, high: f64) -> f64 {
    select(value > high, high, select(value > low, value, low))
}

/// The condition is hidden from the compiler, which could turn its use into a branch.
fn select(condition: bool, yes: f64, no: f64) -> f64 {
    let mask = black_box(u64::from(condition).wrapping_neg());
    f64::from_bits(yes.to_bits() & mask | no.to_bits() & !mask)
}
