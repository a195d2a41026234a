use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use bytemuck::{cast_slice, pod_collect_to_vec};
use fastrand::Rng;
use veilcast_core::preset::Preset;
use veilcast_engine::backend::{Backend, Progress};
use veilcast_engine::cpu::{Cpu, Path};
use veilcast_engine::engine::{Data, Engine, Program};
use veilcast_engine::gpu::{Adapter, Gpu};
use veilcast_engine::program::{Action, Operation};
use veilcast_engine::ring::{Parameters, Ring};

/// A preset's own primes at another degree, with a few of its keys.
pub fn ring(preset: &Preset, degree: usize, keys: usize) -> Arc<Ring> {
    let Parameters { elements, .. } = preset.into();
    let elements = elements.iter().rev().take(keys - 1).map(|k| k % (2 * degree as u32)).chain([1]);
    let parameters = Parameters { degree, elements: elements.collect(), ..preset.into() };
    Ring::new(parameters).unwrap().into()
}

pub fn operation(action: Action, limbs: usize, args: &[usize]) -> Operation {
    Operation { action, limbs, args: args.into() }
}

pub fn constant(values: &[f64]) -> Action {
    Action::Constant { values: cast_slice::<_, u8>(values).to_vec().into() }
}

/// A stored ciphertext of any residues.
pub fn residues(rng: &mut Rng, ring: &Ring, limbs: usize) -> Vec<u8> {
    let primes = (0..2 * limbs * ring.degree).map(|at| ring.primes[at / ring.degree % limbs].value);
    cast_slice(&primes.map(|prime| residue(rng, prime)).collect::<Vec<_>>()).into()
}

/// The ends of the range come often, since carries and reductions fail there.
pub fn residue(rng: &mut Rng, prime: u64) -> u64 {
    [0, prime - 1, rng.u64(..prime), rng.u64(..prime)][rng.usize(..4)]
}

/// An engine with keys of seeded noise, which is as good a test of arithmetic as real ones.
pub struct Bench<B: Backend> {
    pub engine: Engine<B>,
    keys: Arc<Vec<B::Key>>,
}

impl<B: Backend> Bench<B> {
    fn new(ring: &Arc<Ring>, backend: B) -> Self {
        let engine = Engine::new(ring.clone(), backend);
        let key = |key: usize| {
            engine.key(|digit, prime, words| {
                let mut rng = Rng::with_seed((key << 16 | digit << 8 | prime) as u64);
                words.fill_with(|| residue(&mut rng, ring.primes[prime].value));
                Ok(())
            })
        };
        let keys = (0..ring.elements.len()).map(key).collect::<Result<Vec<_>>>().unwrap().into();
        Self { engine, keys }
    }

    /// Runs a job in the shortest slices.
    pub fn job(
        &self,
        program: &Program<B>,
        inputs: &[Data<B::Kept>],
        keep: bool,
    ) -> Result<Vec<Data<B::Kept>>> {
        let mut job = self.engine.begin(program, self.keys.clone(), inputs, keep)?;
        loop {
            if let Progress::Done(outputs) = self.engine.advance(&mut job, Instant::now())? {
                return Ok(outputs);
            }
        }
    }

    pub fn run(&self, operations: &[Operation], inputs: &[Vec<u8>]) -> Result<Vec<u64>> {
        let inputs: Vec<_> = inputs.iter().cloned().map(Data::Bytes).collect();
        Ok(words(self.job(&self.engine.program(operations)?, &inputs, false)?))
    }
}

pub fn words<Kept>(outputs: Vec<Data<Kept>>) -> Vec<u64> {
    let words = |output| match output {
        Data::Bytes(bytes) => pod_collect_to_vec::<u8, u64>(&bytes),
        Data::Kept(_) => panic!("an output was kept"),
    };
    outputs.into_iter().flat_map(words).collect()
}

pub fn cpu(ring: &Arc<Ring>, path: Path) -> Bench<Cpu> {
    Bench::new(ring, Cpu::new(ring.clone(), path))
}

pub fn gpu(ring: &Arc<Ring>) -> Option<Bench<Gpu>> {
    let Ok(adapter) = pollster::block_on(Adapter::find()) else {
        assert!(std::env::var_os("VEILCAST_REQUIRE_GPU").is_none(), "there is no adapter");
        say("skipped the GPU: there is no adapter");
        return None;
    };
    Some(Bench::new(ring, Gpu::new(ring, &adapter).unwrap()))
}

/// Past the test runner, which hides what a passing test prints.
pub fn say(line: &str) {
    std::io::Write::write_all(&mut std::io::stderr(), format!("{line}\n").as_bytes()).unwrap();
}

#[track_caller]
pub fn assert_same(found: &[u64], wanted: &[u64], what: &str) {
    assert_eq!(found.len(), wanted.len(), "{what}: the length");
    if let Some(at) = found.iter().zip(wanted).position(|(a, b)| a != b) {
        panic!("{what}: word {at} is {}, not {}", found[at], wanted[at]);
    }
}
