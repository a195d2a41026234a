use veilcast_core::Error;
use veilcast_core::deflation::*;
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::PublicKey;

use crate::reference::random_turns;

const ENTROPY: [[u8; 32]; 2] = [[2; 32], [3; 32]];

fn check<W: Word>(preset: &'static Preset, lane: Lane) {
    let (n, mut rng) = (preset.degree(), fastrand::Rng::with_seed(1));
    let key = SecretKey::new(preset, &[1; 32]);
    let bytes = key.public_key::<W>();
    let public = PublicKey::parse(&bytes).unwrap();
    let (mut seeded, mut open) = (
        Encryptor::<W>::new(&key, lane, &ENTROPY),
        PublicEncryptor::<W>::new(&public, lane, &ENTROPY[1]),
    );
    let mut lean = [
        LeanEncryptor::with_secret_key(&key, lane, &ENTROPY).unwrap(),
        LeanEncryptor::with_public_key(public, lane, &ENTROPY[1]).unwrap(),
    ];

    let (samples, table): (Vec<u8>, _) = ((0..n).map(|_| rng.u8(..)).collect(), arcsine_table());
    let turns = random_turns(n / 2 + 1027, &mut rng);
    let mut words = vec![W::truncate(u64::MAX); n];
    for (plain, bits) in
        [(Plain::Samples(&samples, &table), [12, 16]), (Plain::Turns(&turns), [23, 9])]
    {
        let mut wanted = [Vec::new(), Vec::new()];
        seeded.encrypt_into(plain, bits[0], &mut wanted[0]).unwrap();
        open.encrypt_into(plain, bits, &mut wanted[1]).unwrap();
        for (lean, wanted) in lean.iter_mut().zip(wanted) {
            let mut got = Vec::new();
            let refused = lean.encrypt(plain, bits, &mut words[1..], &mut got);
            assert_eq!(refused, Err(Error::Range("the working memory")));
            lean.encrypt(plain, bits, &mut words, &mut got).unwrap();
            assert!(got == wanted, "{lane:?}, {bits:?} bits");
            assert!(words.iter().all(|&word| word == W::default()));
        }
    }
}

#[test]
fn one_polynomial_of_memory_gives_the_same_bytes_and_is_left_blank() {
    for lane in [Lane::Boot, Lane::Live] {
        check::<u32>(&VIDEO, lane);
        check::<u64>(&DEEP, lane);
    }
}

#[test]
fn a_key_for_another_word_is_refused() {
    let key = SecretKey::new(&DEEP, &[1; 32]);
    let refused = LeanEncryptor::<u32>::with_secret_key(&key, Lane::Boot, &ENTROPY);
    assert_eq!(refused.err(), Some(Error::Preset));
}
