use veilcast_core::Error;
use veilcast_core::deflation::server::{Bridge, Expander};
use veilcast_core::deflation::*;
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::{Ciphertext, Reply};

use crate::reference::{self, coefficient_of, distance};

const N: usize = 1 << 15;
const SEED: [u8; 32] = [1; 32];
const ENTROPY: [[u8; 32]; 2] = [[2; 32], [3; 32]];

fn random_samples(count: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| rng.u8(..)).collect()
}

fn check_encryption<W: Word>(preset: &'static Preset, lane: Lane) {
    let (n, q, table) = (preset.degree(), preset.wire_prime, arcsine_table());
    let [_, sparse] = reference::secrets(&SEED, preset);
    let mut encryptor = Encryptor::<W>::new(&SecretKey::new(preset, &SEED), lane, &ENTROPY);
    let cases = [(n, preset.finest_rounding), (n, 11), (1, 12), (n / 2 + 1027, 17)];
    for (counter, (count, bits)) in (0..).zip(cases) {
        let samples = random_samples(count);
        let values: Vec<u32> = samples.iter().map(|&sample| table[sample as usize]).collect();
        // Both ways in share one counter.
        let message = match counter % 2 {
            0 => encryptor.encrypt(&samples, &table, bits).unwrap(),
            _ => encryptor.encrypt_turns(&values, bits).unwrap(),
        };
        let drawn = reference::uniform(&ENTROPY[0], [6, preset.id], counter, size_of::<W>(), n, q);
        let c1 = reference::interpolate(&drawn, q);
        let turns = Expander::<W>::new(preset).c1(&ENTROPY[0], counter);
        let residue = |&turn: &W| ((u128::from(turn.into()) + 3) * u128::from(q)) >> W::BITS;
        assert!(
            turns.iter().map(|turn| reference::centre(residue(turn) as i128, q)).eq(c1.clone())
        );

        let (pad, errors) = (
            reference::times(&c1, &sparse),
            reference::errors(&ENTROPY[1], [7, preset.id], counter, n),
        );
        let want = values.iter().enumerate().map(|(at, &value)| {
            let message = (value as i128 * q as i128) >> 32;
            let c0 = message + errors[at] as i128 - pad[coefficient_of(lane, at, n)];
            reference::top_bits(c0, q, W::BITS, bits)
        });
        assert!(want.eq(reference::unpack(&message[Ciphertext::HEADER..], bits, count)));
        assert_eq!(message.len(), Ciphertext::HEADER + (count * bits as usize).div_ceil(8));
        let fields = [&counter.to_le_bytes()[..], &(count as u32).to_le_bytes(), &[bits as u8]];
        let header = [&b"VEIL\x01\x03"[..], &[preset.id], &fields.concat(), &ENTROPY[0]];
        assert_eq!(message[..Ciphertext::HEADER], header.concat());
    }
}

#[test]
fn ciphertexts_match_the_schoolbook_bit_for_bit() {
    for lane in [Lane::Boot, Lane::Live] {
        check_encryption::<u32>(&VIDEO, lane);
        check_encryption::<u64>(&DEEP, lane);
    }
}

/// Any bytes of the right length are a reply, so random ones stand for a forger's.
fn check_decryption<W: Word>(preset: &'static Preset, lane: Lane, rng: &mut fastrand::Rng) {
    let (n, finest) = (preset.degree(), preset.finest_rounding);
    let [main, sparse] = reference::secrets(&SEED, preset);
    let secret = if lane == Lane::Boot { main } else { sparse };
    // Each term of c1·s is rounded down to a residue, and their sum to a turn.
    let weight = secret.iter().filter(|&&s| s != 0).count() as u64;
    let slack = ((weight << 32) / preset.wire_prime) as u32 + 2;
    let mut decryptor = Decryptor::<W>::new(&SecretKey::new(preset, &SEED), lane);
    let mut any_bits = || rng.u32(1..=finest);
    let widths = [[finest; 2], [any_bits(), any_bits()], [any_bits(), any_bits()]];
    for (count, bits) in [n, 1, n / 2 + 1027].into_iter().zip(widths) {
        let [c0, c1] = [(count, bits[0]), (n, bits[1])]
            .map(|(count, bits)| (0..count).map(|_| rng.u64(..1 << bits)).collect::<Vec<_>>());
        let message = reference::reply(preset, 0, [&c0, &c1], bits);
        let (reply, origin) = (Reply::parse(preset, &message).unwrap(), rng.u32(..));
        let mut turns = vec![0; count];
        decryptor.decrypt_turns(&reply, origin, &mut turns).unwrap();

        let pad = reference::times(&c1.iter().map(|&c| c as i64).collect::<Vec<_>>(), &secret);
        for (at, &got) in turns.iter().enumerate() {
            let want = ((c0[at] as i128) << (32 - bits[0]))
                + (pad[coefficient_of(lane, at, n)] << (32 - bits[1]))
                + origin as i128;
            assert!(distance(got, want as u32) <= slack, "{lane:?}, {bits:?} bits, at {at}");
        }
        assert!(decryptor.decrypt_turns(&reply, origin, &mut turns[1..]).is_err());
    }
}

#[test]
fn any_reply_decrypts_as_the_schoolbook_does() {
    let mut rng = fastrand::Rng::with_seed(6);
    for lane in [Lane::Boot, Lane::Live] {
        check_decryption::<u32>(&VIDEO, lane, &mut rng);
        check_decryption::<u64>(&DEEP, lane, &mut rng);
    }
}

#[test]
fn no_reply_is_read_past_the_finest_rounding() {
    for preset in [&VIDEO, &DEEP] {
        let (c1, too_fine) = (vec![0; preset.degree()], preset.finest_rounding + 1);
        for bits in [[too_fine, 1], [1, too_fine]] {
            let message = reference::reply(preset, 0, [&[0], &c1], bits);
            assert_eq!(Reply::parse(preset, &message).unwrap_err(), Error::Range("the bit width"));
        }
    }
}

#[test]
fn sealed_samples_of_any_length_come_back() {
    let mut narrow = Sealer::<u32>::new(&SecretKey::new(&VIDEO, &SEED));
    let mut wide = Sealer::<u64>::new(&SecretKey::new(&DEEP, &SEED));
    let lengths = [0, 1, 3, 1023, 1025, N - 1, N, N + 1, 5 * N + 77];
    for samples in lengths.map(random_samples).into_iter().chain([vec![0; N], vec![255; N]]) {
        let sealed = narrow.seal(&samples, &ENTROPY).unwrap();
        assert!(narrow.open(&sealed).unwrap() == samples);
        let sealed = wide.seal(&samples, &ENTROPY).unwrap();
        assert!(wide.open(&sealed).unwrap() == samples);
    }
}

#[test]
fn sealed_ciphertexts_cannot_be_cut_swapped_or_opened_by_another_key() {
    let mut sealer = Sealer::<u32>::new(&SecretKey::new(&VIDEO, &SEED));
    let samples = random_samples(2 * N);
    let sealed = sealer.seal(&samples, &ENTROPY).unwrap();
    let (head, body) = sealed.split_at(15);
    let (first, second) = body.split_at(body.len() / 2);
    assert_eq!(
        sealer.open(&[head, second, first].concat()),
        Err(Error::Unexpected("a ciphertext"))
    );
    assert_eq!(sealer.open(&[head, first].concat()), Err(Error::Truncated));
    assert_eq!(sealer.open(&[&sealed[..], &[0]].concat()), Err(Error::Oversized));
    assert_eq!(sealer.open(&[&head[..7], &[0xff; 8]].concat()), Err(Error::Truncated));

    let noise = Sealer::<u32>::new(&SecretKey::new(&VIDEO, &[4; 32])).open(&sealed).unwrap();
    assert!(noise.iter().zip(&samples).filter(|(a, b)| a == b).count() < samples.len() / 128);
}

#[test]
fn replies_decrypt_round_and_clamp() {
    let (q, bridge) = (VIDEO.chain[0], Bridge::new(&VIDEO));
    let [main, _] = reference::secrets(&SEED, &VIDEO);
    let mut rng = fastrand::Rng::with_seed(5);
    let values: Vec<i64> = (0..N).map(|_| rng.i64(-100..400)).collect();
    let c1: Vec<i64> = (0..N).map(|_| rng.i64(0..q as i64)).collect();
    let pad = reference::times(&c1, &main);
    let mut c0 = vec![0; N];
    for (at, &value) in values.iter().enumerate() {
        let to = coefficient_of(Lane::Boot, at, N);
        c0[to] = reference::centre(value as i128 * q as i128 / 500 - pad[to], q);
    }
    let mut limbs = bridge.limbs(&[c0, c1].concat(), 1).unwrap();
    bridge.coefficients(&mut limbs).unwrap();
    let decoding = Decoding { origin: ((201u64 << 32) / 1000) as u32, span: 500, low: -100 };
    let mut decryptor = Decryptor::<u32>::new(&SecretKey::new(&VIDEO, &SEED), Lane::Boot);
    for (count, bits) in [(N, [12, 18]), (1, [24, 24]), (20_001, [15, 17])] {
        let message = bridge.reply(&mut limbs.clone(), 8, count, bits).unwrap();
        let (reply, mut samples) = (Reply::parse(&VIDEO, &message).unwrap(), vec![0; count]);
        decryptor.decrypt(&reply, decoding, &mut samples).unwrap();
        assert!(samples.iter().zip(&values).all(|(&got, &want)| got as i64 == want.clamp(0, 255)));
        assert_eq!(reply.counter, 8);
        assert!(decryptor.decrypt(&reply, decoding, &mut samples[1..]).is_err());
    }
}

#[test]
fn a_refused_encryption_spends_no_counter_and_a_made_one_does() {
    let mut encryptor = Encryptor::<u32>::new(&SecretKey::new(&VIDEO, &SEED), Lane::Boot, &ENTROPY);
    let mut counter_of = |count, bits| {
        let message = encryptor.encrypt(&vec![0; count], &[0; 256], bits)?;
        Ciphertext::parse(&VIDEO, &message).map(|ciphertext| ciphertext.counter)
    };
    assert_eq!(counter_of(1, 12), Ok(0));
    assert_eq!(counter_of(N + 1, 12), Err(Error::Range("the sample count")));
    assert_eq!(counter_of(0, 12), Err(Error::Range("the sample count")));
    assert_eq!(counter_of(1, 25), Err(Error::Range("the bit width")));
    assert_eq!(counter_of(1, 0), Err(Error::Range("the bit width")));
    assert_eq!(counter_of(1, 12), Ok(1));
}
