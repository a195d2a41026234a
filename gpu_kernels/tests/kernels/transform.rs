use fastrand::Rng;
use veilcast_core::ring::{Coefficients, Modulus, Ntt};
use veilcast_kernels::{Pending, Ring};

use crate::support::assert_same;

fn polynomials(rng: &mut Rng, degree: usize, q: u64) -> Vec<Vec<u64>> {
    let edges = [0, 1, q / 2, q - 1, 0xffff, 0x1_0000, 0xffff_ffff % q, (1 << 32) % q];
    vec![
        vec![0; degree],
        vec![q - 1; degree],
        (0..degree).map(|_| edges[rng.usize(..edges.len())]).collect(),
        (0..degree).map(|_| rng.u64(..q)).collect(),
    ]
}

async fn words(pending: Pending, degree: usize) -> Vec<Vec<u64>> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let bodies = pending.read().await.unwrap();
    bodies.iter().map(|body| body.chunks(body.len() / degree).map(word).collect()).collect()
}

pub async fn both_ways(ring: &Ring, rng: &mut Rng, degree: usize, limb: usize, q: u64) {
    let coefficients = polynomials(rng, degree, q);
    let ntt = Ntt::new(Modulus::<u64>::new(q), degree);
    let mut evaluations = coefficients.clone();
    for values in &mut evaluations {
        ntt.forward(Coefficients(values)).0.iter_mut().for_each(|value| *value %= q);
    }
    let [forward, inverse] = [&coefficients, &evaluations]
        .map(|all| all.iter().map(|values| (limb, &values[..])).collect::<Vec<_>>());
    let found = words(ring.forward(&forward).unwrap(), degree).await;
    assert_same(&format!("forward modulo {q}"), &found, &evaluations);
    let found = words(ring.inverse(&inverse).unwrap(), degree).await;
    assert_same(&format!("inverse modulo {q}"), &found, &coefficients);
}
