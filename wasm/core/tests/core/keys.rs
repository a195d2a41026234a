use std::collections::HashSet;

use veilcast_core::Error;
use veilcast_core::preset::VIDEO;
use veilcast_core::rlwe::*;
use veilcast_core::wire::KeyPiece;

use crate::reference::{self, centre, interpolate, mul, pow};

const N: usize = 1 << 15;
const SEED: [u8; 32] = [0xa7; 32];

fn generator() -> KeyGenerator {
    KeyGenerator::new(&SecretKey::new(&VIDEO, &SEED))
}

fn expand(message: &[u8]) -> Result<Vec<u64>, Error> {
    let mut words = vec![0; 2 * N];
    expand_key_piece(&VIDEO, &KeyPiece::parse(&VIDEO, message)?, &mut words).map(|()| words)
}

fn substitute(polynomial: &[i64], power: u64) -> Vec<i64> {
    let mut out = vec![0; N];
    for (at, &value) in polynomial.iter().enumerate() {
        let to = at * power as usize % (2 * N);
        out[to % N] = if to < N { value } else { -value };
    }
    out
}

#[test]
fn each_piece_switches_its_key_with_the_error_of_its_digit() {
    let [main, sparse] = reference::secrets(&SEED, &VIDEO);
    let mut generator = generator();
    // Every key, on both digits, and on limbs of either digit and of the special primes.
    for index in (0..378).step_by(13) {
        let KeyPlace { key, digit, limb, prime: q } = KeyPlace::of(&VIDEO, index).unwrap();
        assert_eq!(index, (limb * 9 + key) * 2 + digit);
        let (old, new): (Vec<i64>, _) = match EvaluationKey::all(&VIDEO).nth(key).unwrap() {
            EvaluationKey::ToMain => (sparse.clone(), main.clone()),
            EvaluationKey::Relinearise => {
                (reference::times(&main, &main).iter().map(|&c| c as i64).collect(), main.clone())
            }
            EvaluationKey::ToSparse => unreachable!(),
            EvaluationKey::Galois(k) => {
                (main.clone(), substitute(&main, pow(k, N as u64 - 1, 2 * N as u64)))
            }
        };
        let gadget = if limb / 8 == digit {
            VIDEO.special.iter().fold(1, |product, &p| mul(product, p, q))
        } else {
            0
        };
        let words = expand(&generator.piece(index).unwrap()).unwrap();
        let (masked, b) =
            (reference::times(&interpolate(&words[..N], q), &new), interpolate(&words[N..], q));
        let error = (0..N)
            .map(|at| centre(b[at] as i128 + masked[at] - gadget as i128 * old[at] as i128, q));
        let want = reference::errors(&SEED, [5, 1], (key << 16 | digit << 8) as u64, N);
        assert!(error.eq(want), "piece {index}");
    }
}

#[test]
fn a_piece_has_one_form_and_an_a_of_its_own() {
    let (mut forwards, mut again) = (generator(), generator());
    let mut masks = HashSet::new();
    for index in 0..KeyPlace::count(&VIDEO) {
        let piece = forwards.piece(index).unwrap();
        assert_eq!(piece.len(), KeyPiece::size(&VIDEO, index).unwrap());
        assert!(!piece.windows(32).any(|window| window == SEED));
        // Low bits, since one stream under two primes would differ only in the high ones.
        assert!(masks.insert(
            expand(&piece).unwrap()[..4].iter().map(|a| a % (1 << 28)).collect::<Vec<_>>()
        ));
        if index % 40 == 0 {
            again.piece(377 - index).unwrap();
            assert!(piece == again.piece(index).unwrap());
        }
    }
    assert_eq!(masks.len(), 380);
    assert!(forwards.piece(380).is_err());
}

#[test]
fn a_residue_past_its_prime_is_refused() {
    let mut piece = generator().piece(0).unwrap();
    piece[KeyPiece::HEADER..][..8].fill(0xff);
    assert_eq!(expand(&piece), Err(Error::Range("a key's residue")));
}

#[test]
fn debug_output_holds_no_secret() {
    let key = SecretKey::new(&VIDEO, &SEED);
    assert_eq!(format!("{key:?}"), r#"SecretKey { preset: "video", .. }"#);
}
