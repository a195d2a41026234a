use std::collections::HashSet;

use veilcast_core::Error;
use veilcast_core::deflation::server::{Bridge, ToSparse};
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::rlwe::*;
use veilcast_core::wire::KeyPiece;

use crate::reference::{self, centre, interpolate, mul, pow};

const SEED: [u8; 32] = [0xa7; 32];

fn generator(preset: &'static Preset) -> KeyGenerator {
    KeyGenerator::new(&SecretKey::new(preset, &SEED))
}

fn expand(preset: &Preset, message: &[u8]) -> Result<Vec<u64>, Error> {
    let mut words = vec![0; 2 * preset.degree()];
    expand_key_piece(preset, &KeyPiece::parse(preset, message)?, &mut words).map(|()| words)
}

fn substitute(polynomial: &[i64], power: u64) -> Vec<i64> {
    let n = polynomial.len();
    let mut out = vec![0; n];
    for (at, &value) in polynomial.iter().enumerate() {
        let to = at * power as usize % (2 * n);
        out[to % n] = if to < n { value } else { -value };
    }
    out
}

/// Checks every `step`-th piece, and both of the key to the sparse secret.
fn check_pieces(preset: &'static Preset, step: usize) {
    let (n, digits, chain) = (preset.degree(), preset.digits, preset.chain.len());
    let [main, sparse] = reference::secrets(&SEED, preset);
    let public_seed: Vec<u8> =
        reference::stream(&SEED, [3, preset.id, 0], 0, 1, 32).iter().map(|&b| b as u8).collect();
    let regular = (chain + preset.special.len()) * 9 * digits;
    let places = (0..regular)
        .step_by(step)
        .map(|index| (index, [index / digits % 9, index % digits, index / digits / 9]))
        .chain([(regular, [9, 0, 0]), (regular + 1, [9, 0, chain])]);
    let mut generator = generator(preset);
    for (index, [key, digit, limb]) in places {
        let (q, order) = ([preset.chain, preset.special].concat()[limb], 2 * n as u64);
        let undone = |element| substitute(&main, pow(element, n as u64 - 1, order));
        let square = || reference::times(&main, &main).iter().map(|&c| c as i64).collect();
        let (old, new) = match key {
            0 => (sparse.clone(), main.clone()),
            1 => (square(), main.clone()),
            2 => (main.clone(), undone(order - 1)),
            9 => (main.clone(), sparse.clone()),
            _ => (main.clone(), undone(pow(5, preset.rotations[key - 3].into(), order))),
        };
        let special = if key == 9 { &preset.special[..1] } else { preset.special };
        let is_own = limb < chain && limb * digits / chain == digit;
        let gadget = special.iter().fold(is_own.into(), |product, &p| mul(product, p, q));

        let piece = generator.piece(index).unwrap();
        let header = [&b"VEIL\x01\x02"[..], &[preset.id], &(index as u16).to_le_bytes()];
        assert_eq!(piece[..KeyPiece::HEADER], [&header.concat()[..], &public_seed].concat());
        let stream = (key << 16 | digit << 8) as u64;
        let seed = public_seed.as_array().unwrap();
        let a = reference::uniform(seed, [4, preset.id], stream + limb as u64, 8, n, q);
        let b = reference::unpack(&piece[KeyPiece::HEADER..], q.ilog2() + 1, n);
        assert!(expand(preset, &piece).unwrap() == [&a[..], &b].concat(), "piece {index}");

        let (masked, b) = (reference::times(&interpolate(&a, q), &new), interpolate(&b, q));
        let error = (0..n)
            .map(|at| centre(b[at] as i128 + masked[at] - gadget as i128 * old[at] as i128, q));
        assert!(error.eq(reference::errors(&SEED, [5, preset.id], stream, n)), "piece {index}");
    }
}

#[test]
fn each_piece_switches_its_key_with_the_error_of_its_digit() {
    // Every key and every digit, on limbs inside and outside the digit, and special ones.
    check_pieces(&VIDEO, 13);
    check_pieces(&DEEP, 85);
}

#[test]
fn a_piece_has_one_form_and_an_a_of_its_own() {
    let mut masks = HashSet::new();
    for (preset, count) in [(&VIDEO, 380), (&DEEP, 947)] {
        let (mut forwards, mut again) = (generator(preset), generator(preset));
        for index in 0..count {
            let piece = forwards.piece(index).unwrap();
            assert_eq!(piece.len(), KeyPiece::size(preset, index).unwrap());
            assert!(!piece.windows(32).any(|window| window[0] == SEED[0] && window == SEED));
            // Low bits, since one stream under two primes would differ only in the high ones.
            let a = expand(preset, &piece).unwrap();
            assert!(masks.insert(a[..4].iter().map(|a| a % (1 << 28)).collect::<Vec<_>>()));
            if index % 100 == 0 || index >= count - 2 {
                again.piece(count - 1 - index).unwrap();
                assert!(piece == again.piece(index).unwrap());
            }
        }
        assert!(forwards.piece(count).is_err());
    }
}

fn check_switch_to_sparse(preset: &'static Preset) {
    let (n, q, bridge) = (preset.degree(), preset.chain[0], Bridge::new(preset));
    let [main, sparse] = reference::secrets(&SEED, preset);
    let mut rng = fastrand::Rng::with_seed(7);
    let [c0, c1] = [0; 2].map(|_| (0..n).map(|_| rng.i64(0..q as i64)).collect::<Vec<_>>());
    let limbs: Vec<_> = c0.iter().chain(&c1).map(|&word| word as u64).collect();
    let mut generator = generator(preset);
    let messages = [2, 1].map(|back| generator.piece(KeyPlace::count(preset) - back).unwrap());
    let switch = |order: [usize; 2]| {
        let key = order.map(|at| KeyPiece::parse(preset, &messages[at]).unwrap());
        ToSparse::new(&bridge).apply(&bridge, &key, &mut limbs.clone())
    };
    let turns: Vec<i64> = switch([0, 1]).unwrap().into_iter().map(|turn| turn as i64).collect();

    let (before, after) = (reference::times(&c1, &main), reference::times(&turns[n..], &sparse));
    let worst = (0..n).map(|at| {
        let want = ((centre(c0[at] as i128 + before[at], q) as i128) << 64) / q as i128;
        ((turns[at] as i128 + after[at] - want) as i64).unsigned_abs()
    });
    // The error is c1·e/(q·p) turns, whose deviation is √(N·10.5/12)/p. This is seven of them.
    let bound = (7 * (n as u128 * 7 / 8).isqrt()) * (1 << 64) / preset.special[0] as u128;
    assert!(u128::from(worst.max().unwrap()) < bound);
    assert_eq!(switch([1, 0]), Err(Error::Unexpected("the key piece")));
}

#[test]
fn the_switch_to_the_sparse_secret_keeps_every_coefficient() {
    check_switch_to_sparse(&VIDEO);
    check_switch_to_sparse(&DEEP);
}

#[test]
fn a_residue_past_its_prime_is_refused() {
    let mut piece = generator(&VIDEO).piece(0).unwrap();
    piece[KeyPiece::HEADER..][..8].fill(0xff);
    assert_eq!(expand(&VIDEO, &piece), Err(Error::Range("a key's residue")));
}

#[test]
fn debug_output_holds_no_secret() {
    let key = SecretKey::new(&VIDEO, &SEED);
    assert_eq!(format!("{key:?}"), r#"SecretKey { preset: "video", .. }"#);
}
