//! Runs one step of a circuit.

use std::sync::Arc;

use super::Cpu;
use super::job::Job;
use super::limb::Limb;
use super::products::Products;
use crate::circuit::{Factor, Step, Term};
use crate::ring::Prime;

/// A sum is permuted a block at a time, while that is in the L1 cache.
const BLOCK: usize = 1024;

impl Cpu {
    /// The step's outputs.
    pub(super) fn step(&self, job: &Job, index: usize) -> Vec<Limb> {
        let (ring, circuit) = (&*self.ring, &job.program.circuit);
        let step = &circuit.steps[index];
        if let Step::Forward { out, arg } | Step::Inverse { out, arg } = step {
            let mut limb = Arc::unwrap_or_clone(job.read(*arg));
            let transform = &ring.transforms[circuit.primes[*out]];
            match step {
                Step::Forward { .. } => transform.forward(&mut limb),
                _ => transform.inverse(&mut limb),
            }
            return vec![limb];
        }
        let held: Vec<_> = step.args().into_iter().map(|arg| job.read(arg)).collect();
        let args: Vec<&[u64]> = held.iter().map(|limb| &limb[..]).collect();
        let Step::Sum { out, terms, element } = step else {
            return job.program.converters[&index].apply(&args);
        };
        let products = self.products(job, terms, &args);
        vec![self.sum(&ring.primes[circuit.primes[*out]], &products, *element)]
    }

    /// `args` is in the order of [`Step::args`].
    fn products<'a>(&'a self, job: &'a Job, terms: &[Term], args: &[&'a [u64]]) -> Products<'a> {
        let mut args = args.iter().copied();
        let mut products = Products::default();
        for term in terms {
            let limb = term.limb.and_then(|_| args.next()).unwrap_or(&self.ones);
            let factor: &[u64] = match term.factor {
                Factor::One => &[1],
                Factor::Limb(_) => args.next().expect("each limb is an argument"),
                Factor::Constant(number) => &job.program.circuit.constants[number],
                Factor::Key { key, limb } => &job.keys[key][limb],
            };
            products.push(limb, factor);
        }
        products
    }

    fn sum(&self, prime: &Prime, products: &Products, element: u32) -> Limb {
        let mut out = Limb::stale(self.ring.degree);
        if element == 1 {
            self.path.sum(prime, products, 0, &mut out);
            return out;
        }
        let mut block = [0; BLOCK];
        for (out, from) in out.chunks_mut(BLOCK).zip(self.automorphisms[&element].chunks(BLOCK)) {
            self.path.sum(prime, products, usize::from(from[0]) / BLOCK * BLOCK, &mut block);
            out.iter_mut().zip(from).for_each(|(word, &at)| *word = block[usize::from(at) % BLOCK]);
        }
        out
    }
}
