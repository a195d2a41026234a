//! The CPU backend. Its threads share one copy of the keys, and one job can use them all.

mod convert;
mod job;
mod limb;
mod products;
mod profile;
mod step;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use convert::Converter;
use limb::Limb;
pub use products::{Path, Products};
use veilcast_core::ring::automorphism;

use crate::backend::{Backend, Limbs, Progress, Share, Task};
use crate::circuit::{Circuit, Dependencies, Step};
use crate::ring::Ring;

pub struct Cpu {
    ring: Arc<Ring>,
    path: Path,
    /// [`automorphism`] for each key's element.
    automorphisms: HashMap<u32, Vec<u16>>,
    ones: Vec<u64>,
}

pub struct Program {
    circuit: Circuit,
    dependencies: Dependencies,
    /// By the number of their step.
    converters: HashMap<usize, Converter>,
}

impl Cpu {
    pub fn new(ring: Arc<Ring>, path: Path) -> Self {
        let table =
            |&element| (element, automorphism(ring.degree, element).map(|at| at as u16).collect());
        let automorphisms = ring.elements.iter().map(table).collect();
        Self { automorphisms, ones: vec![1; ring.degree], ring, path }
    }
}

impl Backend for Cpu {
    type Program = Program;
    type Key = Vec<Limb>;
    type Kept = Vec<Arc<Limb>>;
    type Job = job::Job;

    fn program(&self, circuit: Circuit) -> Result<Program> {
        let prime_of = |value: usize| self.ring.primes[circuit.primes[value]];
        let converters = (circuit.steps.iter().enumerate())
            .filter_map(|(index, step)| match step {
                Step::Convert(it) => Some((index, Converter::new(self.path, it, prime_of))),
                _ => None,
            })
            .collect();
        Ok(Program { dependencies: circuit.dependencies(), converters, circuit })
    }

    fn key(&self, words: Vec<u64>) -> Result<Vec<Limb>> {
        Ok(words.chunks(self.ring.degree).map(Limb::copy_of).collect())
    }

    fn begin(&self, task: Task<Self>) -> job::Job {
        job::Job::new(task, self.ring.degree)
    }

    fn advance(
        &self,
        job: &mut job::Job,
        deadline: Instant,
    ) -> Result<Progress<Vec<Limbs<Self::Kept>>>> {
        Ok(job.advance(self, deadline))
    }

    fn profile(job: &job::Job) -> Vec<Share> {
        job.profile.shares()
    }
}
