//! A circuit part of the way through.
//!
//! A step starts once its arguments exist. The thread that made the last of them takes it next, so
//! a limb tends to pass from one step to the next without leaving that core's cache.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::Scope;

use super::limb::Limb;
use super::profile::Profile;
use super::{Cpu, Program};
use crate::backend::{Limbs, Progress, Task};
use crate::circuit::Value;

/// The steps that may be under way at once, which are about two key switches. More would keep more
/// threads busy, but hold more memory and make an urgent job wait longer.
const WINDOW: usize = 256;

/// A limb that exists, with the reads still to come.
type Live = (Arc<Limb>, usize);

pub struct Job {
    pub program: Arc<Program>,
    pub keys: Arc<Vec<Vec<Limb>>>,
    pub profile: Profile,
    keep: bool,
    values: Vec<Mutex<Option<Live>>>,
    waits: Vec<AtomicUsize>,
    /// All steps before this one are done.
    position: usize,
}

impl Job {
    pub fn new(Task { program, keys, inputs, keep }: Task<Cpu>, degree: usize) -> Self {
        let job = Self {
            values: program.circuit.primes.iter().map(|_| Mutex::default()).collect(),
            waits: program.dependencies.waits.iter().map(|&waits| waits.into()).collect(),
            position: 0,
            profile: Profile::default(),
            program,
            keys,
            keep,
        };
        for (input, limbs) in job.program.circuit.inputs.iter().zip(inputs) {
            let limbs = match limbs {
                Limbs::Words(words) => {
                    words.chunks(degree).map(Limb::copy_of).map(Arc::new).collect()
                }
                Limbs::Kept(limbs) => Arc::unwrap_or_clone(limbs),
            };
            input.values.iter().zip(limbs).for_each(|(&value, limb)| job.put(value, limb));
        }
        job
    }

    pub fn advance(
        &mut self,
        cpu: &Cpu,
        deadline: Instant,
    ) -> Progress<Vec<Limbs<Vec<Arc<Limb>>>>> {
        let steps = self.program.circuit.steps.len();
        loop {
            let (job, end) = (&*self, steps.min(self.position + WINDOW));
            let is_ready = |&step: &usize| job.waits[step].load(Ordering::Relaxed) == 0;
            let ready: Vec<_> = (job.position..end).filter(is_ready).collect();
            rayon::in_place_scope(|scope| {
                for step in ready {
                    scope.spawn(move |scope| job.run(cpu, scope, step, end));
                }
            });
            self.position = end;
            if end == steps {
                return Progress::Done(self.outputs());
            }
            if Instant::now() >= deadline {
                return Progress::Running(end as f64 / steps as f64);
            }
        }
    }

    /// A value, which the job lets go of at its last read.
    pub fn read(&self, value: Value) -> Arc<Limb> {
        let mut place = self.values[value].lock().expect("unpoisoned");
        let (limb, reads) = place.take().expect("a step follows its arguments");
        if reads > 1 {
            *place = Some((limb.clone(), reads - 1));
        }
        limb
    }

    fn put(&self, value: Value, limb: Arc<Limb>) {
        let reads = self.program.dependencies.readers[value].len();
        *self.values[value].lock().expect("unpoisoned") = Some((limb, reads));
    }

    fn run<'a>(&'a self, cpu: &'a Cpu, scope: &Scope<'a>, step: usize, end: usize) {
        let (circuit, start) = (&self.program.circuit, Instant::now());
        let limbs = cpu.step(self, step);
        self.profile.add(&cpu.ring, circuit, &circuit.steps[step], start.elapsed());
        for (out, limb) in circuit.steps[step].outs().into_iter().zip(limbs) {
            self.put(out, limb.into());
            for &reader in &self.program.dependencies.readers[out] {
                if self.waits[reader].fetch_sub(1, Ordering::AcqRel) == 1 && reader < end {
                    scope.spawn(move |scope| self.run(cpu, scope, reader, end));
                }
            }
        }
    }

    fn outputs(&self) -> Vec<Limbs<Vec<Arc<Limb>>>> {
        (self.program.circuit.outputs.iter())
            .map(|output| {
                let limbs: Vec<_> = output.iter().map(|&value| self.read(value)).collect();
                if self.keep {
                    return Limbs::Kept(limbs.into());
                }
                Limbs::Words(limbs.iter().map(|limb| &limb[..]).collect::<Vec<_>>().concat())
            })
            .collect()
    }
}
