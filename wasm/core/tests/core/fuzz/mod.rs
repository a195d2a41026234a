//! Seeded mutants of valid messages. A parser must accept just those that `docs/formats.md` allows,
//! and neither it nor what follows may panic or allocate past a bound.
//!
//! `FUZZ_INPUTS` and `FUZZ_SEED` choose another run, as `npm run bench -- fuzz` does.

mod format;
mod mutant;
mod subject;

use std::panic::{AssertUnwindSafe, catch_unwind};

use allocation_counter::measure;
use fastrand::Rng;
use veilcast_core::preset::{DEEP, Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::wire::Kind;

use mutant::Specimen;
use subject::Subject;

/// Each kind's share of the inputs. Parsing a public key or sealed bytes costs whole passes.
const SHARES: [(Kind, usize); 7] = [
    (Kind::KeyPiece, 20),
    (Kind::Ciphertext, 20),
    (Kind::Reply, 20),
    (Kind::PublicCiphertext, 20),
    (Kind::SecretKey, 14),
    (Kind::PublicKey, 5),
    (Kind::Sealed, 1),
];
/// Using a message costs transforms, so only one in this many of those accepted is used.
const USED: usize = 64;
/// The most that using a message may hold at once, in bytes for each coefficient of the ring.
const USE_BYTES: usize = 128;

#[derive(Default)]
struct Tally {
    accepted: usize,
    used: usize,
    parse_bytes: usize,
    use_bytes: usize,
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

fn peak_bytes<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let mut result = None;
    let bytes = measure(|| result = Some(work())).bytes_max;
    (result.unwrap(), bytes as usize)
}

fn check<W: Word>(
    subject: &mut Subject<W>,
    kind: Kind,
    input: &[u8],
    rng: &mut Rng,
    tally: &mut Tally,
) {
    let (outcome, bytes) = peak_bytes(|| subject.parse(kind, input));
    assert_eq!(outcome.is_ok(), format::allows(subject.preset, kind, input), "{outcome:?}");
    let allowed = match kind {
        Kind::Sealed => input.len(),
        Kind::SecretKey => 32,
        _ => 0,
    };
    assert!(bytes <= allowed, "parsing took {bytes} bytes");
    tally.parse_bytes = tally.parse_bytes.max(bytes);
    if outcome.is_err() {
        return;
    }
    if tally.accepted.is_multiple_of(USED) {
        let ((), bytes) = peak_bytes(|| subject.use_accepted(kind, input, rng));
        assert!(bytes <= USE_BYTES * subject.preset.degree(), "using it took {bytes} bytes");
        (tally.used, tally.use_bytes) = (tally.used + 1, tally.use_bytes.max(bytes));
    }
    tally.accepted += 1;
}

fn fuzz<W: Word>(preset: &'static Preset, percent: usize) {
    let (inputs, seed) = (setting("FUZZ_INPUTS", 10_000), setting("FUZZ_SEED", 1));
    let (mut subject, mut rng) = (Subject::<W>::new(preset), Rng::with_seed(seed as u64));
    for (kind, share) in SHARES {
        let valid = subject.valid(kind).into_iter();
        let mut specimens: Vec<_> = valid.map(|bytes| Specimen::new(preset, kind, bytes)).collect();
        let (count, mut tally) = ((inputs * share * percent).div_ceil(10_000), Tally::default());
        for number in 0..count {
            let input = rng.choice(&mut specimens).unwrap().mutant(&mut rng);
            let run = || check(&mut subject, kind, input, &mut rng, &mut tally);
            assert!(
                catch_unwind(AssertUnwindSafe(run)).is_ok(),
                "{kind:?} {number} of seed {seed}: {} bytes, from {:02x?}",
                input.len(),
                &input[..input.len().min(72)]
            );
        }
        let Tally { accepted, used, parse_bytes, use_bytes } = tally;
        assert!(accepted < count && (accepted > 0 || count < 100), "{kind:?}: {accepted} accepted");
        let name = preset.name;
        println!("\nfuzzed {kind:?} {name} {count} {accepted} {used} {parse_bytes} {use_bytes}");
    }
}

#[test]
fn parsers_of_video_accept_only_the_formats() {
    fuzz::<u32>(&VIDEO, 80);
}

#[test]
fn parsers_of_deep_accept_only_the_formats() {
    fuzz::<u64>(&DEEP, 20);
}
