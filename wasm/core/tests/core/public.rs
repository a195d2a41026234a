use veilcast_core::Error;
use veilcast_core::deflation::server::Expander;
use veilcast_core::deflation::{Lane, PublicEncryptor, Sealer, arcsine_table};
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::{PublicCiphertext, PublicKey};

use crate::reference::{self, coefficient_of, random_turns};

const SEED: [u8; 32] = [1; 32];
const ERROR_SEED: [u8; 32] = [3; 32];

fn encryptor<W: Word>(preset: &'static Preset, lane: Lane) -> PublicEncryptor<W> {
    let bytes = SecretKey::new(preset, &SEED).public_key::<W>();
    PublicEncryptor::new(&PublicKey::parse(&bytes).unwrap(), lane, &ERROR_SEED)
}

/// The coefficients of `a` and `b`, once the message has been checked against the schoolbook.
fn checked_key<W: Word>(preset: &'static Preset) -> [Vec<i64>; 2] {
    let (n, q, id) = (preset.degree(), preset.wire_prime, preset.id);
    let message = SecretKey::new(preset, &SEED).public_key::<W>();
    let seed: Vec<u8> =
        reference::stream(&SEED, [3, id, 0], 0, 1, 32).iter().map(|&b| b as u8).collect();
    assert_eq!(message[..39], [&b"VEIL\x01\x06"[..], &[id], &seed].concat());
    assert_eq!(message.len(), 39 + n * preset.wire_bits() as usize / 8);

    let a = reference::uniform(seed.as_array().unwrap(), [8, id], 0, size_of::<W>(), n, q);
    let b = reference::unpack(&message[39..], preset.wire_bits(), n);
    let [a, b] = [a, b].map(|values| reference::interpolate(&values, q));
    let pad = reference::times(&a, &reference::secrets(&SEED, preset)[1]);
    let error = b.iter().zip(pad).map(|(&b, pad)| reference::centre(b as i128 + pad, q));
    assert!(error.eq(reference::errors(&SEED, [9, id], 0, n)));
    [a, b]
}

/// One coefficient of the schoolbook product modulo X^n + 1.
fn product_at(x: &[i64], y: &[i64], at: usize) -> i128 {
    let n = x.len();
    let term =
        |(k, &y): (usize, &i64)| x[(at + n - k) % n] as i128 * if k <= at { y } else { -y } as i128;
    y.iter().enumerate().map(term).sum()
}

fn check_encryption<W: Word>(preset: &'static Preset, lane: Lane, [a, b]: &[Vec<i64>; 2]) {
    let (n, q, id) = (preset.degree(), preset.wire_prime, preset.id);
    let (mut encryptor, mut rng) = (encryptor::<W>(preset, lane), fastrand::Rng::with_seed(1));
    let sparse = &reference::secrets(&SEED, preset)[1];
    for (counter, (count, asked)) in
        (0..).zip([(n, [24, 24]), (n / 2 + 1027, [12, 16]), (1, [7, 19])])
    {
        let turns = random_turns(count, &mut rng);
        let message = encryptor.encrypt_turns(&turns, asked).unwrap();
        let bits = if preset.is_wide() { [60; 2] } else { asked };
        let fields =
            [&u64::to_le_bytes(counter)[..], &(count as u32).to_le_bytes(), &bits.map(|b| b as u8)];
        assert_eq!(message[..21], [&b"VEIL\x01\x07"[..], &[id], &fields.concat()].concat());
        let (c1, c0) = message[21..].split_at(n * bits[1] as usize / 8);
        assert_eq!(c0.len(), (count * bits[0] as usize).div_ceil(8));
        let (c0, c1) = (reference::unpack(c0, bits[0], count), reference::unpack(c1, bits[1], n));

        let draws = reference::stream(&ERROR_SEED, [10, id, 0], counter, 1, n / 4);
        let pair = |at: usize| (draws[at / 4] >> (at % 4 * 2)) as i64;
        let u: Vec<i64> = (0..n).map(|at| (pair(at) & 1) - (pair(at) >> 1 & 1)).collect();
        let [e0, e1] =
            [7, 11].map(|purpose| reference::errors(&ERROR_SEED, [purpose, id], counter, n));
        let sent = |value: i128, bits| match bits {
            60 => value.rem_euclid(q.into()) as u64,
            _ => reference::top_bits(value, q, W::BITS, bits),
        };
        let plain = |at: usize| (turns[at] as i128 * q as i128) >> 32;
        for at in (0..200).map(|_| rng.usize(..count)).chain([0, count - 1]) {
            let pad = product_at(b, &u, coefficient_of(lane, at, n));
            assert_eq!(c0[at], sent(pad + e0[at] as i128 + plain(at), bits[0]));
            assert_eq!(c1[at], sent(product_at(a, &u, at) + e1[at] as i128, bits[1]));
        }

        // Every sample opens, with the documented variance.
        let parsed = PublicCiphertext::parse(preset, &message).unwrap().0;
        let [c0, c1] = [parsed.c0, parsed.c1].map(|packed| {
            let residue =
                |turn: W| (((u128::from(turn.into()) + 3) * u128::from(q)) >> W::BITS) as i64;
            Expander::<W>::new(preset)
                .sent(&packed)
                .unwrap()
                .into_iter()
                .map(residue)
                .collect::<Vec<_>>()
        });
        let pad = reference::times(&c1, sparse);
        let squares = (0..count).map(|at| {
            let opened = c0[at] as i128 + pad[coefficient_of(lane, at, n)];
            i128::from(reference::centre(opened - plain(at), q)).pow(2)
        });
        let step = |bits: u32| i128::from(q >> bits).pow(2);
        let variance = 21 * (n as i128 / 2 + 33) / 2 + (step(bits[0]) + 32 * step(bits[1])) / 12;
        assert!(squares.clone().all(|square| square < 36 * variance));
        let percent = 100 * squares.sum::<i128>() / count as i128 / variance;
        assert!(count == 1 || (94..106).contains(&percent), "{percent}% of the variance");
    }
}

#[test]
fn public_keys_and_their_ciphertexts_match_the_schoolbook() {
    let (video, deep) = (checked_key::<u32>(&VIDEO), checked_key::<u64>(&DEEP));
    for lane in [Lane::Boot, Lane::Live] {
        check_encryption::<u32>(&VIDEO, lane, &video);
        check_encryption::<u64>(&DEEP, lane, &deep);
    }
}

fn check_sealing<W: Word>(preset: &'static Preset) {
    let (n, mut rng) = (preset.degree(), fastrand::Rng::with_seed(2));
    let mut encryptor = encryptor::<W>(preset, Lane::Live);
    let mut sealer = Sealer::<W>::new(&SecretKey::new(preset, &SEED));
    for length in [0, 1, n - 1, n, 3 * n + 77] {
        let samples: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
        let sealed = encryptor.seal(&samples, &[rng.u8(..); 32]).unwrap();
        assert!(sealer.open(&sealed).unwrap() == samples);
    }
    assert_eq!(encryptor.series().counter(), 0);
}

#[test]
fn what_a_public_key_seals_its_owner_opens() {
    check_sealing::<u32>(&VIDEO);
    check_sealing::<u64>(&DEEP);
}

#[test]
fn a_damaged_public_key_is_refused() {
    let key = SecretKey::new(&VIDEO, &SEED).public_key::<u32>();
    let parse = |parts: &[&[u8]]| PublicKey::parse(&parts.concat()).map(drop);
    let (most, _) = key.split_at(key.len() - 4);
    assert_eq!(parse(&[most]), Err(Error::Truncated));
    assert_eq!(parse(&[most, &[0xff; 4]]), Err(Error::Range("a key's residue")));
    assert_eq!(parse(&[&key, &[0]]), Err(Error::Oversized));
    assert_eq!(parse(&[&key[..5], &[2], &key[6..]]), Err(Error::Kind));
    assert_eq!(parse(&[&key[..6], &[9], &key[7..]]), Err(Error::Preset));
}

#[test]
fn a_whole_residue_past_the_prime_is_refused() {
    let mut message = encryptor::<u64>(&DEEP, Lane::Boot).encrypt_turns(&[0], [0; 2]).unwrap();
    message[21..29].fill(0xff);
    let c1 = PublicCiphertext::parse(&DEEP, &message).unwrap().0.c1;
    assert_eq!(Expander::<u64>::new(&DEEP).sent(&c1), Err(Error::Range("a residue")));
}

#[test]
fn a_counter_only_rises() {
    let [mut walker, mut skipper] = [0; 2].map(|_| encryptor::<u32>(&VIDEO, Lane::Boot));
    let table = arcsine_table();
    let messages = [0; 3].map(|_| walker.encrypt(&[7; 9], &table, [12, 16]).unwrap());
    assert!(messages[0][21..] != messages[1][21..]);
    assert_eq!(skipper.encrypt(&[7; 9], &table, [12, 25]), Err(Error::Range("the bit width")));
    skipper.series().skip(2).unwrap();
    assert!(skipper.encrypt(&[7; 9], &table, [12, 16]).unwrap() == messages[2]);
    assert_eq!(skipper.series().skip(u64::MAX), Err(Error::Range("the counter")));
    assert_eq!(skipper.series().counter(), 3);
}
