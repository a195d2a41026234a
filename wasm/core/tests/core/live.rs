use veilcast_core::Error;
use veilcast_core::deflation::server::{Expander, LiveSum};
use veilcast_core::deflation::{Decryptor, Encryptor, Lane};
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::{Ciphertext, Reply};

use crate::reference::{self, distance, random_turns};

/// `turns` times weight·X^−offset, where X^−offset is −X^(N − offset).
fn shifted(turns: &[u32], offset: usize, weight: i32) -> Vec<i128> {
    let n = turns.len();
    let mut monomial = vec![0; n];
    monomial[(n - offset) % n] = i64::from(weight) * if offset == 0 { 1 } else { -1 };
    reference::times(&turns.iter().map(|&turn| turn.into()).collect::<Vec<_>>(), &monomial)
}

#[test]
fn a_sum_matches_the_schoolbook_bit_for_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    for preset in [&VIDEO, &DEEP].repeat(8) {
        let n = preset.degree();
        let (mut sum, mut want) = (LiveSum::new(preset), vec![0; 2 * n]);
        let any_tap = (rng.usize(..n), rng.i32(..));
        for (offset, weight) in [(0, rng.i32(..)), (n - 1, -3), (1, i32::MIN), any_tap] {
            let ciphertext = random_turns(2 * n, &mut rng);
            sum.add(&ciphertext, offset, weight).unwrap();
            let terms = ciphertext.chunks(n).flat_map(|part| shifted(part, offset, weight));
            want.iter_mut().zip(terms).for_each(|(want, term)| *want += term);
        }
        let (counter, count) = (rng.u64(..), rng.usize(1..=n));
        let bits = [0; 2].map(|_| rng.u32(1..=preset.finest_rounding));
        let [c0, c1] = [(&want[..count], bits[0]), (&want[n..], bits[1])].map(|(turns, bits)| {
            let nearest = |turn: &i128| (((turn << bits) + (1 << 31)) >> 32).rem_euclid(1 << bits);
            turns.iter().map(|turn| nearest(turn) as u64).collect::<Vec<_>>()
        });
        let reply = reference::reply(preset, counter, [&c0, &c1], bits);
        assert!(sum.reply(counter, count, bits) == Ok(reply), "{bits:?} bits");
    }
}

fn check_filter<W: Word>(preset: &'static Preset) {
    let (n, bits) = (preset.degree(), preset.finest_rounding);
    let (key, entropy) = (SecretKey::new(preset, &[1; 32]), [[2; 32], [3; 32]]);
    let mut rng = fastrand::Rng::with_seed(2);
    let mut encryptor = Encryptor::<W>::new(&key, Lane::Live, &entropy);
    // The frames do not fill the ring, and no result reads past their end.
    let (sent, count) = (n - 1000, n - 1000 - 641);
    let filters = [[(0, 1), (1, -2), (641, 5)], [(0, -1), (640, 3), (641, 1)]];
    let (mut sum, mut want) = (LiveSum::new(preset), vec![0u32; count]);
    for (counter, taps) in (0..).zip(filters) {
        let frame = random_turns(sent, &mut rng);
        let message = encryptor.encrypt_turns(&frame, bits).unwrap();
        let mut ciphertext = vec![0; n];
        Ciphertext::parse(preset, &message).unwrap().c0.read_turns(0, &mut ciphertext[..sent]);
        let c1 = Expander::<W>::new(preset).c1(&entropy[0], counter);
        ciphertext.extend(c1.into_iter().map(|turn| (turn.into() >> (W::BITS - 32)) as u32));
        for (offset, weight) in taps {
            sum.add(&ciphertext, offset, weight).unwrap();
            for (want, turn) in want.iter_mut().zip(&frame[offset..]) {
                *want = want.wrapping_add(turn.wrapping_mul(weight as u32));
            }
        }
    }
    let (message, mut got) = (sum.reply(0, count, [bits; 2]).unwrap(), vec![0; count]);
    let reply = Reply::parse(preset, &message).unwrap();
    Decryptor::<W>::new(&key, Lane::Live).decrypt_turns(&reply, 0, &mut got).unwrap();
    // The weights sum to 13 in size and the secret has 32 terms. Each brings a rounding or two.
    let bound = (13 + 32) * (1 << (32 - bits)) + 13 * 32;
    assert!(got.into_iter().zip(want).all(|(got, want)| distance(got, want) < bound));
}

#[test]
fn a_filter_over_two_frames_decrypts_to_the_plain_one() {
    check_filter::<u32>(&VIDEO);
    check_filter::<u64>(&DEEP);
}

#[test]
fn a_sum_refuses_what_does_not_fit_the_ring() {
    let n = VIDEO.degree();
    let mut sum = LiveSum::new(&VIDEO);
    assert_eq!(sum.add(&vec![0; 2 * n], n, 1), Err(Error::Range("the filter")));
    assert_eq!(sum.add(&vec![0; n], 0, 1), Err(Error::Range("the filter")));
    assert_eq!(sum.reply(0, n + 1, [8, 8]), Err(Error::Range("the sample count")));
    assert_eq!(LiveSum::new(&VIDEO).reply(0, n, [8, 32]), Err(Error::Range("the bit width")));
}
