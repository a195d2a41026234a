use veilcast_core::preset::VIDEO;
use veilcast_core::random::sample::{self, ERROR_RUN};
use veilcast_core::random::{Purpose, Stream};
use veilcast_core::ring::Modulus;

use crate::reference;

const N: usize = 1 << 15;

#[test]
fn a_stream_is_chacha20_from_any_position() {
    let seed = std::array::from_fn(|at| at as u8);
    let index = 0x0123_4567_89ab_cdef;
    let want = reference::stream(&seed, [6, 1, 1], index, 4, 1024);
    for position in [0, 128, 896] {
        let mut got = [0; 128];
        Stream::new(&seed, Purpose::FrameMask, &VIDEO, index).successor().fill(position, &mut got);
        assert_eq!(got.map(u64::from), want[position..][..128]);
    }
}

#[test]
fn a_rejected_word_is_redrawn_in_place() {
    let seed = [7; 32];
    let stream = Stream::new(&seed, Purpose::FrameMask, &VIDEO, 3);
    let q = VIDEO.wire_prime;
    let first_draws = reference::stream(&seed, [6, 1, 0], 3, 4, N);
    assert!(first_draws.iter().any(|word| word % (1 << 30) >= q), "this seed rejects nothing");
    let mut narrow = vec![0u32; N];
    sample::uniform(stream, &Modulus::new(q), &mut narrow);
    assert!(narrow.into_iter().map(u64::from).eq(reference::uniform(&seed, [6, 1], 3, 4, N, q)));

    // One word in 17 is rejected here, so some positions need a third draw.
    let (q, mut wide) = (2013265921, vec![0u64; N]);
    sample::uniform(stream, &Modulus::new(q), &mut wide);
    assert_eq!(wide, reference::uniform(&seed, [6, 1], 3, 8, N, q));
}

#[test]
fn errors_are_centred_binomial() {
    let (seed, count) = ([9; 32], 1 << 20);
    let mut errors = vec![0; count];
    for (at, run) in errors.as_chunks_mut().0.iter_mut().enumerate() {
        sample::errors(Stream::new(&seed, Purpose::FrameError, &VIDEO, 5), at * ERROR_RUN, run);
    }
    let errors: Vec<i64> = errors.into_iter().map(|error| (error as i32).into()).collect();
    assert_eq!(errors, reference::errors(&seed, [7, 1], 5, count));
    // Five standard errors around a mean of 0 and a variance of 10.5.
    assert!(errors.iter().sum::<i64>().abs() < 16_600);
    assert!((errors.iter().map(|e| e * e).sum::<i64>() - 21 * count as i64 / 2).abs() < 76_000);
}

#[test]
fn secrets_have_their_weight_and_favour_no_place_or_sign() {
    let mut counts = [0i32; 16];
    for seed in 0..64 {
        let seed = [seed; 32];
        let want = reference::secrets(&seed, &VIDEO);
        for (purpose, weight, want) in
            [(Purpose::MainSecret, 1024, &want[0]), (Purpose::SparseSecret, 32, &want[1])]
        {
            let mut secret = vec![0u64; N];
            sample::ternary(Stream::new(&seed, purpose, &VIDEO, 0), weight, &mut secret);
            assert!(secret.iter().map(|&s| s as i64).eq(want.iter().copied()));
            assert_eq!(want.iter().map(|s| s.abs()).sum::<i64>(), weight as i64);
            for (at, &s) in want.iter().enumerate().filter(|(_, s)| **s != 0) {
                counts[at / (N / 8) * 2 + usize::from(s < 0)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|count| (count - 64 * 1056 / 16).abs() < 320), "{counts:?}");
}
