//! Against schoolbook arithmetic.

use std::f64::consts::PI;

use bytemuck::cast_slice;
use fastrand::Rng;
use veilcast_core::preset::{DEEP, VIDEO};
use veilcast_engine::circuit::max_terms;
use veilcast_engine::cpu::{Path, Products};
use veilcast_engine::program::Action;
use veilcast_engine::ring::Prime;

use crate::support::*;

#[test]
fn sums_of_products_on_each_path_and_every_prime() {
    let paths = Path::available();
    for name in ["ifma", "avx2"].into_iter().filter(|&name| paths.iter().all(|p| p.name() != name))
    {
        say(&format!("skipped the {name} path: this processor does not have it"));
    }
    let mut rng = Rng::with_seed(5);
    for prime in VIDEO.key_primes().chain(DEEP.key_primes()).map(Prime::new) {
        let (q, most) = (prime.value, max_terms(&prime));
        for (terms, largest) in [(1, false), (3, false), (most, false), (most, true)] {
            // A conversion's sources can be wider than its target.
            let bound = if terms == 3 { q } else { q.max(1 << 48) };
            let mut draw = |bound: u64, count| -> Vec<u64> {
                (0..count)
                    .map(|_| if largest { bound - 1 } else { residue(&mut rng, bound) })
                    .collect()
            };
            let operands: Vec<_> = (0..terms)
                .map(|at| {
                    (draw(bound, 256), draw(q, [256, 8, 1][if largest { 0 } else { at % 3 }]))
                })
                .collect();
            let mut products = Products::default();
            operands.iter().for_each(|(limb, factor)| products.push(limb, factor));
            let entry = |at: usize| {
                let product = |(limb, factor): &(Vec<u64>, Vec<u64>)| {
                    u128::from(limb[at]) * u128::from(factor[at * factor.len() / limb.len()])
                };
                (operands.iter().map(product).sum::<u128>() % u128::from(q)) as u64
            };
            let wanted: Vec<_> = (64..256).map(entry).collect();
            for path in &paths {
                let mut found = [0; 192];
                path.sum(&prime, &products, 64, &mut found);
                assert_same(&found, &wanted, &format!("{} modulo {q}", path.name()));
            }
        }
    }
}

/// The centred coefficients of an export.
fn centred(words: Vec<u64>) -> Vec<i64> {
    let prime = VIDEO.chain[0] as i64;
    words.into_iter().map(|word| (word as i64 + prime / 2) % prime - prime / 2).collect()
}

#[test]
fn a_rescale_rounds_to_the_nearest_integer() {
    let (ring, mut rng) = (ring(&VIDEO, VIDEO.degree(), 1), Rng::with_seed(3));
    let prime = VIDEO.chain[1] as i64;
    // Remainders keep 2^−20 away from a half, where either neighbour is as good.
    let (quotients, half) =
        ((0..2 * ring.degree).map(|_| rng.i64(-1 << 29..1 << 29)), prime / 2 - 256);
    let quotients: Vec<_> = quotients.collect();
    let integers: Vec<_> = (quotients.iter())
        .map(|quotient| quotient * prime + [-half, half, rng.i64(-half..half)][rng.usize(..3)])
        .collect();
    let program = [
        operation(Action::Raise { input: 0 }, 2, &[]),
        operation(Action::Rescale, 1, &[0]),
        operation(Action::Export, 1, &[1]),
    ];
    let found = cpu(&ring, Path::available()[0]).run(&program, &[cast_slice(&integers).into()]);
    assert_same(cast_slice(&centred(found.unwrap())), cast_slice(&quotients), "rescale");
}

#[test]
fn a_constant_has_its_slots_at_every_period() {
    let (ring, mut rng) = (ring(&VIDEO, VIDEO.degree(), 1), Rng::with_seed(4));
    let (degree, bench) = (ring.degree, cpu(&ring, Path::available()[0]));
    for period in [1, 2, 512, 1024, degree / 2] {
        let slots: Vec<_> = (0..2 * period).map(|_| (rng.f64() - 0.5) * 2f64.powi(40)).collect();
        let program = [
            operation(Action::Raise { input: 0 }, 1, &[]),
            operation(constant(&slots), 1, &[]),
            operation(Action::AddPlain, 1, &[0, 1]),
            operation(Action::Export, 1, &[2]),
        ];
        let mut coefficients = centred(bench.run(&program, &[vec![0; 8 * degree]]).unwrap());
        coefficients.truncate(degree);
        for slot in (0..6).map(|_| rng.usize(..degree / 2)) {
            let point = (0..slot).fold(1, |power, _| 5 * power % (2 * degree));
            let angle = |k: usize| PI * (k * point % (2 * degree)) as f64 / degree as f64;
            for (part, wave) in [f64::cos, f64::sin].into_iter().enumerate() {
                let found: f64 =
                    coefficients.iter().enumerate().map(|(k, &c)| c as f64 * wave(angle(k))).sum();
                // Six deviations of the rounding.
                let error = found - slots[2 * (slot % period) + part];
                assert!(
                    error.abs() < 6.0 * (period as f64 / 12.0).sqrt(),
                    "period {period}: {error}"
                );
            }
        }
    }
}
