use veilcast_core::deflation::Lane;
use veilcast_core::preset::{DEEP, VIDEO};
use veilcast_core::ring::lanes::Lanes;
use veilcast_core::ring::*;

use crate::reference;

fn check_transforms<W: Word>(q: u64, n: usize, rng: &mut fastrand::Rng) {
    let modulus = Modulus::<W>::new(q);
    let ntt = Ntt::new(modulus, n);
    let root = reference::root(q, n);
    assert_eq!(smallest_root(&modulus, n), root);
    for input in [(0..n).map(|_| rng.u64(..2 * q)).collect(), vec![2 * q - 1; n], vec![0; n]] {
        let mut words: Vec<W> = input.iter().map(|&x| W::truncate(x)).collect();
        let values: Vec<u64> =
            ntt.forward(Coefficients(&mut words)).0.iter().map(|&w| w.into()).collect();
        assert!(values.iter().all(|&value| value < 4 * q));
        for index in (0..16).chain([n - 1, rng.usize(..n), rng.usize(..n)]) {
            assert_eq!(
                values[index] % q,
                reference::evaluate(&input, index, root, q),
                "q {q}, n {n}, at {index}"
            );
        }
        let mut words: Vec<W> = values.iter().map(|&x| W::truncate(x % q + q)).collect();
        for (&got, &want) in ntt.inverse(Evaluations(&mut words)).0.iter().zip(&input) {
            assert!(got.into() < 2 * q);
            assert_eq!(got.into() % q, reference::mul(want, n as u64, q));
        }
    }
}

#[test]
fn transforms_match_direct_evaluation_at_every_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    for log in 4..=16 {
        check_transforms::<u32>(VIDEO.wire_prime, 1 << log, &mut rng);
        check_transforms::<u64>(DEEP.wire_prime, 1 << log, &mut rng);
    }
}

#[test]
fn transforms_match_direct_evaluation_for_every_key_prime() {
    let mut rng = fastrand::Rng::with_seed(2);
    for preset in [&VIDEO, &DEEP] {
        preset.key_primes().for_each(|q| check_transforms::<u64>(q, preset.degree(), &mut rng));
    }
}

fn check_product<W: Word>(q: u64, n: usize, rng: &mut fastrand::Rng) {
    let modulus = Modulus::<W>::new(q);
    let ntt = Ntt::new(modulus, n);
    let [a, b] = [0; 2].map(|_| (0..n).map(|_| rng.i64(0..q as i64)).collect::<Vec<_>>());
    let [mut x, mut y] =
        [&a, &b].map(|p| p.iter().map(|&c| W::truncate(c as u64)).collect::<Vec<_>>());
    let by = Multiplier::new(modulus, ntt.forward(Coefficients(&mut y)), modulus.inverse(n as u64));
    let product = ntt.inverse(by.apply(ntt.forward(Coefficients(&mut x))));
    for (&got, want) in product.0.iter().zip(reference::times(&a, &b)) {
        assert_eq!(reference::centre(got.into() as i128, q), reference::centre(want, q));
    }
}

#[test]
fn products_match_the_schoolbook() {
    let mut rng = fastrand::Rng::with_seed(3);
    for n in [16, 32, 64, 128] {
        check_product::<u32>(VIDEO.wire_prime, n, &mut rng);
        check_product::<u64>(DEEP.wire_prime, n, &mut rng);
    }
}

fn check_convolver<W: Word>(q: u64, n: usize, rng: &mut fastrand::Rng) {
    let modulus = Modulus::<W>::new(q);
    let words = |p: &[i64]| p.iter().map(|&c| W::truncate(c as u64)).collect::<Vec<_>>();
    // Residues with extreme halves strain the bounds of the arithmetic.
    let edges = [0, 1, 0x7fff, 0x8000, q / 2, q / 2 + 1, q - 0x8001, q - 1];
    let mut draw = |_| (if rng.bool() { edges[rng.usize(..8)] } else { rng.u64(..q) }) as i64;
    let [kept, given]: [Vec<_>; 2] = [0; 2].map(|_| (0..n).map(&mut draw).collect());
    let reduced = |p: Vec<i64>| p.iter().map(|c| c.rem_euclid(q as i64)).collect::<Vec<_>>();
    let interpolated = |p: &[i64]| {
        reduced(reference::interpolate(&p.iter().map(|&c| c as u64).collect::<Vec<_>>(), q))
    };
    for (form, dense) in
        [(Form::Coefficients, given.clone()), (Form::Evaluations, interpolated(&given))]
    {
        let want = reference::times(&dense, &interpolated(&kept));
        for (lane, order) in [(Lane::Live, Order::Natural), (Lane::Boot, Order::HalvesReversed)] {
            let mut got = words(&given);
            Convolver::new(Ntt::new(modulus, n), Evaluations(&mut words(&kept)), form, order)
                .apply(&mut got);
            for (at, got) in got.into_iter().map(W::into).enumerate() {
                let want = want[reference::coefficient_of(lane, at, n)].rem_euclid(q.into());
                assert!(got < 2 * q && got % q == want as u64, "{form:?}, {order:?}, {at} of {n}");
            }
        }
    }
}

#[test]
fn a_convolver_matches_the_schoolbook_in_every_form_and_order() {
    let mut rng = fastrand::Rng::with_seed(5);
    for n in [64, 128, 512, 1024].repeat(4) {
        check_convolver::<u32>(VIDEO.wire_prime, n, &mut rng);
        check_convolver::<u64>(DEEP.wire_prime, n.min(128), &mut rng);
    }
}

fn check_words<W: Word>(q: u64, rng: &mut fastrand::Rng) {
    let modulus = Modulus::<W>::new(q);
    let lanes = |x| W::Lanes::splat(W::truncate(x));
    let first = |vector: W::Lanes| -> u64 { vector.words()[0].into() };
    let top = u64::MAX >> (64 - W::BITS);
    let residues: Vec<_> =
        [0, 1, q / 2, q - 1].into_iter().chain((0..200).map(|_| rng.u64(..q))).collect();
    for &w in &residues {
        for x in [0, 1, q, 4 * q - 1, top, rng.u64(..=top)] {
            let product = first(modulus.mul(lanes(x), modulus.constant(w)));
            assert!(product < 2 * q);
            assert_eq!(product % q, reference::mul(x, w, q));
        }
        let exact = (((w as u128) << W::BITS) / q as u128) as u64;
        assert!(exact - first(modulus.to_turn(lanes(w))) <= 1);
    }
}

#[test]
fn word_arithmetic_holds_at_the_edges() {
    let mut rng = fastrand::Rng::with_seed(4);
    check_words::<u32>(VIDEO.wire_prime, &mut rng);
    VIDEO.key_primes().chain(DEEP.key_primes()).for_each(|q| check_words::<u64>(q, &mut rng));
}
