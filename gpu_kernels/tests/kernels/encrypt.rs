use fastrand::Rng;
use veilcast_core::deflation::{self as core, Lane};
use veilcast_core::preset::{Preset, VIDEO};
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::PublicKey;
use veilcast_kernels::{Encryptor, Error, Gpu, MAX_COEFFICIENTS, Plain, Position, PublicEncryptor};

use crate::support::{assert_same, edge_counts, seed};

/// A batch from here carries into the counter's high word.
const COUNTER: u64 = (1 << 32) - 2;

struct Values {
    tables: [[u32; 256]; 2],
    bytes: Vec<u8>,
    turns: Vec<u32>,
}

impl Values {
    fn new(rng: &mut Rng, degree: usize) -> Self {
        let edges = [0, 1, (1 << 31) - 1, 1 << 31, u32::MAX];
        let mut turn = || if rng.bool() { edges[rng.usize(..edges.len())] } else { rng.u32(..) };
        Self {
            tables: [core::arcsine_table(), std::array::from_fn(|_| turn())],
            turns: (0..degree).map(|_| turn()).collect(),
            bytes: (0..degree).map(|_| rng.u8(..)).collect(),
        }
    }

    /// Both kinds of value and both tables, mixed in one batch.
    fn plains(&self) -> Vec<Plain<'_>> {
        let plain = |(at, count)| match at % 3 {
            2 => Plain::Turns(&self.turns[..count]),
            table => Plain::Samples(&self.bytes[..count], &self.tables[table]),
        };
        let counts = edge_counts(self.bytes.len()).into_iter().enumerate();
        counts.map(plain).chain([Plain::Turns(&self.turns)]).collect()
    }
}

pub async fn seeded<W: Word>(gpu: &Gpu, rng: &mut Rng, preset: &'static Preset, widths: &[u32]) {
    let (key, seeds, values) =
        (seed(rng), [seed(rng), seed(rng)], Values::new(rng, preset.degree()));
    for lane in [Lane::Boot, Lane::Live] {
        let mut reference = core::Encryptor::<W>::new(&SecretKey::new(preset, &key), lane, &seeds);
        reference.series().skip(COUNTER).unwrap();
        let mut encryptor = Encryptor::new(gpu, preset, &key, lane).await.unwrap();
        // All are under way at once, so they must not disturb each other.
        let batches: Vec<_> = (widths.iter())
            .map(|&bits| {
                let position = Position { seeds: &seeds, counter: reference.series().counter() };
                let encrypt = |plain| match plain {
                    Plain::Samples(bytes, table) => reference.encrypt(bytes, table, bits).unwrap(),
                    Plain::Turns(turns) => reference.encrypt_turns(turns, bits).unwrap(),
                };
                let expected: Vec<_> = values.plains().into_iter().map(encrypt).collect();
                (bits, encryptor.encrypt(position, &values.plains(), bits).unwrap(), expected)
            })
            .collect();
        for (bits, pending, expected) in batches {
            let what = format!("{} on {lane:?} at {bits} bits", preset.name);
            assert_same(&what, &pending.read().await.unwrap(), &expected);
        }
    }
}

pub async fn public<W: Word>(
    gpu: &Gpu,
    rng: &mut Rng,
    preset: &'static Preset,
    widths: &[[u32; 2]],
) {
    let message = SecretKey::new(preset, &seed(rng)).public_key::<W>();
    let key = PublicKey::parse(&message).unwrap();
    let (seeds, values) = ([*key.seed, seed(rng)], Values::new(rng, preset.degree()));
    for lane in [Lane::Boot, Lane::Live] {
        let mut reference = core::PublicEncryptor::<W>::new(&key, lane, &seeds[1]);
        reference.series().skip(COUNTER).unwrap();
        let mut encryptor = PublicEncryptor::new(gpu, &key, lane).await.unwrap();
        for &bits in widths {
            let plains = &values.plains()[5..];
            let position = Position { seeds: &seeds, counter: reference.series().counter() };
            let found = encryptor.encrypt(position, plains, bits).unwrap().read().await.unwrap();
            let encrypt = |&plain| match plain {
                Plain::Samples(bytes, table) => reference.encrypt(bytes, table, bits).unwrap(),
                Plain::Turns(turns) => reference.encrypt_turns(turns, bits).unwrap(),
            };
            let expected: Vec<_> = plains.iter().map(encrypt).collect();
            assert_same(
                &format!("{} on {lane:?} at {bits:?} bits", preset.name),
                &found,
                &expected,
            );
        }
    }
}

/// It ends by destroying the device.
pub async fn failures(gpu: &Gpu, rng: &mut Rng) {
    let mut encryptor = Encryptor::new(gpu, &VIDEO, &seed(rng), Lane::Live).await.unwrap();
    let (seeds, turns) = ([seed(rng), seed(rng)], vec![0; VIDEO.degree() + 1]);
    let one = [Plain::Turns(&turns[..1])];
    let mut encrypt = |counter, plains: &[Plain], bits| {
        encryptor.encrypt(Position { seeds: &seeds, counter }, plains, bits)
    };
    let refusals = [
        (encrypt(0, &one, 0), "the bit width"),
        (encrypt(0, &one, VIDEO.finest_rounding + 1), "the bit width"),
        (encrypt(0, &[Plain::Turns(&[])], 12), "the sample count"),
        (encrypt(0, &[Plain::Turns(&turns)], 12), "the sample count"),
        (encrypt(u64::MAX, &one, 12), "the counter"),
        (encrypt(0, &[], 12), "the batch's size"),
        (encrypt(0, &one.repeat(MAX_COEFFICIENTS / VIDEO.degree() + 1), 12), "the batch's size"),
    ];
    for (result, what) in refusals {
        assert_eq!(result.err().unwrap().to_string(), format!("{what} is out of range"));
    }

    // The buffers now hold an earlier result, which must not pass for the next.
    assert_eq!(encrypt(0, &one, 12).unwrap().read().await.unwrap().len(), 1);
    gpu.destroy();
    assert!(matches!(encrypt(1, &one, 12).unwrap().read().await, Err(Error::Device(_))));
}
