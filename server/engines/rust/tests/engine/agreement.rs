//! Every CPU path and the GPU give the portable code's words.

use std::sync::Arc;

use bytemuck::cast_slice;
use fastrand::Rng;
use veilcast_core::preset::{DEEP, VIDEO};
use veilcast_engine::backend::Backend;
use veilcast_engine::cpu::Path;
use veilcast_engine::engine::Data;
use veilcast_engine::program::{Action, Operation};
use veilcast_engine::ring::Ring;

use crate::support::*;

type Case = (Vec<Operation>, Vec<Vec<u8>>);

fn check(ring: &Arc<Ring>, cases: &[Case]) {
    let portable = cpu(ring, Path::Portable);
    let wanted: Vec<_> =
        cases.iter().map(|(program, inputs)| portable.run(program, inputs).unwrap()).collect();
    fn compare<B: Backend>(name: &str, bench: Bench<B>, cases: &[Case], wanted: &[Vec<u64>]) {
        for (at, ((program, inputs), wanted)) in cases.iter().zip(wanted).enumerate() {
            assert_same(
                &bench.run(program, inputs).unwrap(),
                wanted,
                &format!("{name}, case {at}"),
            );
        }
    }
    for path in Path::available().into_iter().filter(|path| path.name() != "portable") {
        compare(path.name(), cpu(ring, path), cases, &wanted);
    }
    gpu(ring).into_iter().for_each(|bench| compare("gpu", bench, cases, &wanted));
}

/// Every kind of operation, on any earlier ciphertexts.
fn random_case(seed: u64, ring: &Ring) -> Case {
    let mut rng = Rng::with_seed(seed);
    let top = if seed.is_multiple_of(2) { ring.depth } else { rng.usize(2..ring.depth) };
    let reals = |rng: &mut Rng, count, bits| -> Vec<f64> {
        (0..count).map(|_| (rng.f64() - 0.5) * 2f64.powi(bits)).collect()
    };
    let integers: Vec<i64> = (0..2 * ring.degree).map(|_| rng.i64(-1 << 57..1 << 57)).collect();
    let slots = reals(&mut rng, ring.degree, 50);
    let inputs = vec![
        cast_slice(&integers).into(),
        residues(&mut rng, ring, top),
        cast_slice(&slots).into(),
    ];
    let mut program = vec![
        operation(Action::Raise { input: 0 }, top, &[]),
        operation(Action::Load { input: 1 }, top, &[]),
        operation(Action::Encode { input: 2 }, top, &[]),
    ];
    let mut ciphertexts = vec![0, 1];
    for _ in 0..24 {
        let a = ciphertexts[rng.usize(ciphertexts.len().saturating_sub(3)..ciphertexts.len())];
        let (limbs, key) = (program[a].limbs, rng.usize(..ring.elements.len()));
        let peers: Vec<_> =
            ciphertexts.iter().copied().filter(|&b| program[b].limbs == limbs).collect();
        let peer = |rng: &mut Rng| *rng.choice(&peers).unwrap();
        let mut plaintext = |rng: &mut Rng| {
            if rng.u8(..4) == 0 {
                return 2;
            }
            let (count, bits) = (2 << rng.u32(..ring.degree.ilog2()), rng.i32(1..100));
            program.push(operation(constant(&reals(rng, count, bits)), limbs, &[]));
            program.len() - 1
        };
        let next = match rng.u8(..10) {
            0 => operation(Action::Add, limbs, &[a, peer(&mut rng)]),
            1 => operation(Action::Subtract, limbs, &[a, peer(&mut rng)]),
            2 => operation(Action::AddPlain, limbs, &[a, plaintext(&mut rng)]),
            3 => operation(Action::Multiply { key }, limbs, &[a, peer(&mut rng)]),
            4 if limbs > 1 => operation(Action::Rescale, limbs - 1, &[a]),
            5 if limbs > 1 => operation(Action::Drop, rng.usize(limbs / 2..limbs), &[a]),
            6 | 7 => {
                let pairs =
                    (0..rng.usize(1..20)).flat_map(|_| [peer(&mut rng), plaintext(&mut rng)]);
                operation(Action::Dot, limbs, &pairs.collect::<Vec<_>>())
            }
            _ => operation(Action::Switch { key }, limbs, &[a]),
        };
        ciphertexts.push(program.len());
        program.push(next);
    }
    for &register in ciphertexts.iter().rev().step_by(3) {
        program.push(operation(Action::Store, program[register].limbs, &[register]));
    }
    program.push(operation(Action::Drop, 1, &[0]));
    program.push(operation(Action::Export, 1, &[program.len() - 1]));
    (program, inputs)
}

#[test]
fn random_programs_on_small_rings() {
    for (preset, degree, seeds) in
        [(&VIDEO, 2048, 0..6), (&DEEP, 2048, 6..8), (&VIDEO, 8192, 9..10)]
    {
        let ring = ring(preset, degree, 3);
        check(&ring, &seeds.map(|seed| random_case(seed, &ring)).collect::<Vec<_>>());
    }
}

#[test]
fn a_rotation_and_a_rescale_at_full_size() {
    for (preset, limbs) in [(&VIDEO, 16), (&DEEP, 3)] {
        let ring = ring(preset, preset.degree(), 2);
        let program = vec![
            operation(Action::Load { input: 0 }, limbs, &[]),
            operation(Action::Switch { key: 0 }, limbs, &[0]),
            operation(Action::Rescale, limbs - 1, &[1]),
            operation(Action::Store, limbs - 1, &[2]),
        ];
        check(&ring, &[(program, vec![residues(&mut Rng::with_seed(1), &ring, limbs)])]);
    }
}

/// Jobs at once share threads or a batch, and each passes kept outputs to a second job.
#[test]
fn jobs_at_once_with_kept_outputs() {
    let ring = ring(&VIDEO, 2048, 2);
    let program = [
        operation(Action::Load { input: 0 }, 3, &[]),
        operation(Action::Switch { key: 0 }, 3, &[0]),
        operation(Action::Store, 3, &[1]),
    ];
    let portable = cpu(&ring, Path::Portable);
    let turn = |input: &[u8]| portable.run(&program, &[input.into()]).unwrap();
    let cases: Vec<_> = (0..12)
        .map(|seed| residues(&mut Rng::with_seed(seed), &ring, 3))
        .map(|input| (turn(cast_slice(&turn(&input))), input))
        .collect();
    fn twice<B: Backend>(bench: Bench<B>, program: &[Operation], cases: &[(Vec<u64>, Vec<u8>)]) {
        let (bench, program) = (&bench, &bench.engine.program(program).unwrap());
        std::thread::scope(|scope| {
            for (wanted, input) in cases {
                scope.spawn(move || {
                    let kept = bench.job(program, &[Data::Bytes(input.clone())], true).unwrap();
                    assert!(matches!(kept[..], [Data::Kept(_)]));
                    // Reading them twice shows that a job leaves them as they were.
                    for _ in 0..2 {
                        assert_same(
                            &words(bench.job(program, &kept, false).unwrap()),
                            wanted,
                            "kept",
                        );
                    }
                });
            }
        });
    }
    twice(cpu(&ring, Path::available()[0]), &program, &cases);
    gpu(&ring).into_iter().for_each(|bench| twice(bench, &program, &cases));
}
