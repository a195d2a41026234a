use veilcast_core::Error;
use veilcast_core::deflation::server::Expander;
use veilcast_core::deflation::{Aid, Decryptor, Encryptor, Lane};
use veilcast_core::preset::VIDEO;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::{Ciphertext, Reply};

use crate::reference::{self, distance};

const N: usize = 1 << 15;
const SEED: [u8; 32] = [1; 32];
const FOR_FRAMES: [[u8; 32]; 2] = [[2; 32], [3; 32]];
const FOR_ANSWER: [[u8; 32]; 2] = [[4; 32], [5; 32]];

/// Often one of a few words, so that ties and the ends of the range come up.
fn word(rng: &mut fastrand::Rng) -> u32 {
    let edges = [0, 1, (1 << 31) - 1, 1 << 31, u32::MAX];
    if rng.bool() { edges[rng.usize(..edges.len())] } else { rng.u32(..) }
}

#[test]
fn each_function_matches_its_definition() {
    let mut rng = fastrand::Rng::with_seed(1);
    for case in 0..2000 {
        let (operands, count) =
            if case == 0 { (64, N) } else { (rng.usize(1..6), rng.usize(1..9)) };
        let turns: Vec<u32> = (0..operands * count).map(|_| word(&mut rng)).collect();
        let [level, gain, shift] = [0; 3].map(|_| word(&mut rng));
        for aid in [Aid::Max { floor: level }, Aid::Argmax, Aid::Threshold { level }] {
            let want = (0..count).map(|at| {
                let column: Vec<u32> = turns.chunks(count).map(|operand| operand[at]).collect();
                let greatest = *column.iter().max().unwrap();
                // In units of 2^−32, as a turn is.
                let result = match aid {
                    Aid::Max { .. } => u128::from(greatest.max(level)),
                    Aid::Argmax => {
                        (column.iter().position(|&t| t == greatest).unwrap() as u128) << 32
                    }
                    Aid::Threshold { .. } => u128::from(greatest > level) << 32,
                };
                (u128::from(shift) + ((result * u128::from(gain)) >> 32)) as u32
            });
            assert!(
                want.eq(aid.apply(&turns, count, gain, shift).unwrap()),
                "case {case}, {aid:?}"
            );
        }
    }
}

#[test]
fn operands_of_unequal_length_are_refused() {
    for (length, count) in [(0, 0), (0, 1), (3, 0), (3, 2), (3, 4)] {
        let result = Aid::Argmax.apply(&vec![0; length], count, 1, 0);
        assert_eq!(result, Err(Error::Range("the operands' length")));
    }
}

#[test]
fn an_answer_uses_nothing_of_the_frames_randomness() {
    let key = SecretKey::new(&VIDEO, &SEED);
    let encryptor = |entropy| Encryptor::<u32>::new(&key, Lane::Boot, entropy);
    let (mut aiding, mut frames_only) = (encryptor(&FOR_FRAMES), encryptor(&FOR_FRAMES));
    let turns = [7 << 28; 100];
    for _ in 0..2 {
        assert_eq!(aiding.encrypt_turns(&turns, 24), frames_only.encrypt_turns(&turns, 24));
        aiding.detour(&FOR_ANSWER);
        let mut alone = encryptor(&FOR_ANSWER);
        for _ in 0..2 {
            assert_eq!(aiding.encrypt_turns(&turns, 24), alone.encrypt_turns(&turns, 24));
        }
        aiding.resume();
    }
}

#[test]
fn a_reply_forged_from_the_next_c1_does_not_unmask_the_answer() {
    // With the next c1 plus a quarter turn, a reply decrypts to the next mask plus s/4.
    let mut c1 = Expander::<u32>::new(&VIDEO).c1(&FOR_FRAMES[0], 0);
    c1[0] = c1[0].wrapping_add(1 << 30);
    let c1: Vec<u64> = c1.into_iter().map(|turn| u64::from(turn >> 8)).collect();
    let forged = reference::reply(&VIDEO, 0, [&[0; N], &c1], [24; 2]);
    let (key, mut turns) = (SecretKey::new(&VIDEO, &SEED), vec![0; N]);
    let reply = Reply::parse(&VIDEO, &forged).unwrap();
    Decryptor::<u32>::new(&key, Lane::Live).decrypt_turns(&reply, 0, &mut turns).unwrap();
    let turns = Aid::Max { floor: 0 }.apply(&turns, N, u32::MAX, 0).unwrap();

    let [_, sparse] = reference::secrets(&SEED, &VIDEO);
    let coefficients_shown = |message: Vec<u8>| {
        let c0 = reference::unpack(&message[Ciphertext::HEADER..], 16, N);
        let shows =
            |&(&c0, &s): &(&u64, &i64)| distance((c0 << 16) as u32, (s << 30) as u32) < 1 << 22;
        c0.iter().zip(&sparse).filter(shows).count()
    };
    let mut encryptor = Encryptor::<u32>::new(&key, Lane::Live, &FOR_FRAMES);
    encryptor.detour(&FOR_ANSWER);
    // By chance, one in 512 comes that close.
    assert!(coefficients_shown(encryptor.encrypt_turns(&turns, 16).unwrap()) < N / 256);
    encryptor.resume();
    // The forgery is a real one: under the c1 that it foresaw, the whole secret shows.
    assert_eq!(coefficients_shown(encryptor.encrypt_turns(&turns, 16).unwrap()), N);
}
