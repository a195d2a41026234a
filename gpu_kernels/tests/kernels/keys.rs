use std::ops::Range;

use fastrand::Rng;
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::rlwe::{self as core, KeyPlace, SecretKey};
use veilcast_kernels::{Gpu, KeyGenerator};

use crate::support::{assert_same, on_gpu, seed};

async fn check(gpu: &Gpu, rng: &mut Rng, preset: &'static Preset, runs: Vec<Range<usize>>) {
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

#[test]
fn key_pieces_match_the_core() {
    on_gpu(async |gpu, rng| {
        // Every key and digit on the first limb, and both digits of some key on each other limb.
        let on_limb = |limb: usize| 18 * limb + 2 * (limb % 9);
        let others = (1..VIDEO.key_primes().count()).map(|limb| on_limb(limb)..on_limb(limb) + 2);
        check(gpu, rng, &VIDEO, std::iter::once(0..18).chain(others).collect()).await;
        check(gpu, rng, &DEEP, vec![2..7, 24..28, 500..503]).await;
    });
}
