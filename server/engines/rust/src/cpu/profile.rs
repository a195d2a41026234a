//! Where a job's time goes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::backend::Share;
use crate::circuit::{Circuit, Step};
use crate::ring::Ring;

const PARTS: [&str; 6] = [
    "transforms, to 31 bits",
    "transforms, to 48 bits",
    "transforms, to 60 bits",
    "base conversions",
    "sums with keys",
    "other sums",
];

/// For each part, its steps and their nanoseconds.
#[derive(Default)]
pub struct Profile([[AtomicU64; 2]; PARTS.len()]);

impl Profile {
    pub fn add(&self, ring: &Ring, circuit: &Circuit, step: &Step, time: Duration) {
        let part = match step {
            Step::Forward { out, .. } | Step::Inverse { out, .. } => {
                [31, 48].partition_point(|&bits| bits < ring.primes[circuit.primes[*out]].bits)
            }
            Step::Convert(_) => 3,
            Step::Sum { .. } => 4 + usize::from(step.key().is_none()),
        };
        self.0[part][0].fetch_add(1, Relaxed);
        self.0[part][1].fetch_add(time.as_nanos() as u64, Relaxed);
    }

    pub fn shares(&self) -> Vec<Share> {
        let share = |(part, [steps, time]): (&'static str, &[AtomicU64; 2])| Share {
            part,
            steps: steps.load(Relaxed),
            ms: time.load(Relaxed) as f64 / 1e6,
        };
        PARTS.into_iter().zip(&self.0).map(share).collect()
    }
}
