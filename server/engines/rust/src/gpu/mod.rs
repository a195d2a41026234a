//! The GPU backend. Keys, constants and kept masks stay on the device.

mod batcher;
mod schedule;

use std::ops::Range;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use anyhow::{Context, Result};
use rayon::prelude::*;
pub use veilcast_kernels::limbs::Adapter;
use veilcast_kernels::limbs::{self, Buffer, Device, Loaded, Slot};

use crate::backend::{Backend, Limbs, Progress, Task};
use crate::circuit::Circuit;
use crate::ring::{Prime, Ring};

pub struct Gpu {
    degree: usize,
    device: Arc<Device>,
    requests: mpsc::Sender<batcher::Request>,
}

pub struct Program {
    loaded: Loaded,
    inputs: Vec<Range<Slot>>,
    outputs: Vec<Range<Slot>>,
}

impl Gpu {
    pub fn new(ring: &Ring, adapter: &Adapter) -> Result<Self> {
        let primes: Vec<_> = (ring.primes.iter())
            .map(|&Prime { value, barrett, bits, reciprocal, .. }| limbs::Prime {
                value,
                barrett,
                bits,
                reciprocal,
            })
            .collect();
        let twiddles: Vec<_> = (ring.primes.par_iter().zip(&ring.roots))
            .flat_map_iter(|(prime, &root)| twiddles(prime, root, ring.degree))
            .collect();
        let device = Arc::new(pollster::block_on(Device::open(adapter, &primes, &twiddles))?);
        let (requests, receiver) = mpsc::channel();
        let fed = device.clone();
        std::thread::spawn(move || batcher::feed(&fed, &receiver).expect("the GPU must not fail"));
        Ok(Self { degree: ring.degree, device, requests })
    }
}

impl Backend for Gpu {
    type Program = Program;
    type Key = Buffer;
    type Kept = Buffer;
    type Job = Option<Task<Self>>;

    fn program(&self, circuit: Circuit) -> Result<Program> {
        let schedule::Schedule { script, slots, inputs, outputs } =
            schedule::schedule(&circuit, self.degree);
        Ok(Program { loaded: self.device.load(script, slots)?, inputs, outputs })
    }

    fn key(&self, words: Vec<u64>) -> Result<Buffer> {
        Ok(self.device.key(&words)?)
    }

    fn begin(&self, task: Task<Self>) -> Self::Job {
        Some(task)
    }

    /// A whole job takes a GPU less than any deadline.
    fn advance(&self, job: &mut Self::Job, _: Instant) -> Result<Progress<Vec<Limbs<Buffer>>>> {
        let (answer, outputs) = mpsc::channel();
        let task = job.take().context("the job has ended")?;
        self.requests.send((task, answer)).ok().context("the GPU has failed")?;
        Ok(Progress::Done(outputs.recv().context("the GPU has failed")?))
    }
}

fn twiddles(prime: &Prime, root: u64, degree: usize) -> Vec<[u64; 2]> {
    let (mut table, mut power) = (vec![[0; 2]; degree], 1);
    for exponent in 0..degree {
        let quotient = (u128::from(power) << 64) / u128::from(prime.value);
        table[exponent.reverse_bits() >> (usize::BITS - degree.ilog2())] = [power, quotient as u64];
        power = prime.product(power, root);
    }
    table
}
