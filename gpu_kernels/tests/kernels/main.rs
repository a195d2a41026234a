//! Every kernel against the core, word for word, at the presets' own sizes.
//!
//! Compiling kernels for a software adapter takes most of the time, so there is one test, and one
//! device, for each word size and degree.

mod decrypt;
mod encrypt;
mod keys;
mod support;
mod transform;

use veilcast_core::preset::{DEEP, VIDEO};
use veilcast_kernels::Ring;

use support::on_gpu;

#[test]
fn video_frames_match_the_core_and_failures_give_no_bytes() {
    on_gpu(async |gpu, rng| {
        let ring = Ring::wire(gpu, &VIDEO).await.unwrap();
        transform::both_ways(&ring, rng, VIDEO.degree(), 0, VIDEO.wire_prime).await;
        encrypt::seeded::<u32>(gpu, rng, &VIDEO, &[1, 12, 17, VIDEO.finest_rounding]).await;
        encrypt::public::<u32>(gpu, rng, &VIDEO, &[[12, 16], [23, 1]]).await;
        decrypt::replies::<u32>(gpu, rng, &VIDEO).await;
        encrypt::failures(gpu, rng).await;
    });
}

#[test]
fn video_keys_match_the_core() {
    on_gpu(async |gpu, rng| {
        let ring = Ring::keys(gpu, &VIDEO).await.unwrap();
        // Primes of 60, 28, 32 and 35 bits.
        for limb in [0, 1, 9, 10] {
            transform::both_ways(&ring, rng, VIDEO.degree(), limb, VIDEO.chain[limb]).await;
        }
        // Every key and digit on the first limb, and both digits of some key on each other limb.
        let on_limb = |limb: usize| 18 * limb + 2 * (limb % 9);
        let others = (1..VIDEO.key_primes().count()).map(|limb| on_limb(limb)..on_limb(limb) + 2);
        keys::pieces(gpu, rng, &VIDEO, std::iter::once(0..18).chain(others).collect()).await;
    });
}

#[test]
fn deep_frames_and_keys_match_the_core() {
    on_gpu(async |gpu, rng| {
        let ring = Ring::wire(gpu, &DEEP).await.unwrap();
        transform::both_ways(&ring, rng, DEEP.degree(), 0, DEEP.wire_prime).await;
        encrypt::seeded::<u64>(gpu, rng, &DEEP, &[DEEP.finest_rounding]).await;
        encrypt::public::<u64>(gpu, rng, &DEEP, &[[12, 16]]).await;
        decrypt::replies::<u64>(gpu, rng, &DEEP).await;
        keys::pieces(gpu, rng, &DEEP, vec![2..7, 24..28, 500..503]).await;
    });
}
