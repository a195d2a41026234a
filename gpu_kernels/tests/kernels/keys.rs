use std::ops::Range;

use fastrand::Rng;
use veilcast_core::preset::Preset;
use veilcast_core::rlwe::{self as core, KeyPlace, SecretKey};
use veilcast_kernels::{Gpu, KeyGenerator};

use crate::support::{assert_same, seed};

/// These runs, and the last few pieces, which are of the key to the sparse secret.
pub async fn pieces(gpu: &Gpu, rng: &mut Rng, preset: &'static Preset, runs: Vec<Range<usize>>) {
    let key = seed(rng);
    let mut reference = core::KeyGenerator::new(&SecretKey::new(preset, &key));
    let mut generator = KeyGenerator::new(gpu, preset, &key).await.unwrap();
    let end = KeyPlace::count(preset);
    for run in runs.into_iter().chain(std::iter::once(end - 3..end)) {
        let expected: Vec<_> = run.clone().map(|index| reference.piece(index).unwrap()).collect();
        let found = generator.pieces(run.clone()).unwrap().read().await.unwrap();
        assert_same(&format!("pieces {run:?} of {}", preset.name), &found, &expected);
    }
    assert!(generator.pieces(end..end + 1).is_err());
}
