//! What a backend runs: steps on single limbs, each of which defines new ones.

mod builder;
mod constants;
mod key_switch;
mod lower;
mod polynomial;
mod simplify;

pub use lower::compile;
pub use veilcast_kernels::limbs::{MAX_SOURCES, MAX_TERMS};

use crate::ring::{Prime, PrimeIndex};

/// The entries that vector code takes under one factor.
pub const LEAST_RUN: usize = 32;

/// A limb's number in its circuit.
pub type Value = usize;

#[derive(Default)]
pub struct Circuit {
    /// Each value's prime.
    pub primes: Vec<PrimeIndex>,
    /// Each follows the steps that it reads from.
    pub steps: Vec<Step>,
    /// Limbs whose entries come in equal runs, with one word for each run. A run is one entry
    /// long, or at least [`LEAST_RUN`].
    pub constants: Vec<Vec<u64>>,
    pub inputs: Vec<Input>,
    /// No step reads these values, and each is listed once.
    pub outputs: Vec<Vec<Value>>,
}

pub enum Step {
    /// The sum of the terms, entry by entry, and then the automorphism X → X^`element`.
    Sum { out: Value, terms: Vec<Term>, element: u32 },
    /// From coefficients to evaluations.
    Forward { out: Value, arg: Value },
    /// From evaluations to N times the coefficients.
    Inverse { out: Value, arg: Value },
    /// Base conversion, on coefficients.
    Convert(Conversion),
}

/// A limb times a factor. With no limb, it is the factor alone.
#[derive(Clone, Copy)]
pub struct Term {
    pub limb: Option<Value>,
    pub factor: Factor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factor {
    One,
    Limb(Value),
    Constant(usize),
    Key { key: usize, limb: usize },
}

/// Each source is multiplied by its scale, modulo its own prime, to give y. The *carry* is the sum
/// of the fractions y/prime, rounded. A target is the weighted sum of the y and the carry.
pub struct Conversion {
    pub sources: Vec<Source>,
    pub targets: Vec<Target>,
}

pub struct Source {
    pub limb: Value,
    pub scale: u64,
}

pub struct Target {
    pub out: Value,
    /// The carry's is the last.
    pub weights: Vec<u64>,
}

pub struct Input {
    /// Its place among the job's inputs.
    pub index: usize,
    pub form: InputForm,
    pub values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputForm {
    /// Integer polynomials, which enter as coefficients modulo the chain's first prime.
    Integers,
    /// Complex slots, which enter likewise once encoded.
    Slots,
    /// Limbs as an engine stored them.
    Stored,
}

/// The most terms in a sum. Backends rely on it to add up whole products before reducing.
pub fn max_terms(prime: &Prime) -> usize {
    MAX_TERMS.min(1 << (63 - prime.bits))
}

impl Term {
    pub fn of(limb: Value) -> Self {
        Self::new(limb, Factor::One)
    }

    pub fn new(limb: Value, factor: Factor) -> Self {
        Self { limb: Some(limb), factor }
    }
}

impl Step {
    /// The values read, once for each time.
    pub fn args(&self) -> Vec<Value> {
        match self {
            Self::Sum { terms, .. } => (terms.iter())
                .flat_map(|term| match term.factor {
                    Factor::Limb(other) => [term.limb, Some(other)],
                    _ => [term.limb, None],
                })
                .flatten()
                .collect(),
            Self::Forward { arg, .. } | Self::Inverse { arg, .. } => vec![*arg],
            Self::Convert(Conversion { sources, .. }) => sources.iter().map(|s| s.limb).collect(),
        }
    }

    pub fn outs(&self) -> Vec<Value> {
        match self {
            Self::Sum { out, .. } | Self::Forward { out, .. } | Self::Inverse { out, .. } => {
                vec![*out]
            }
            Self::Convert(Conversion { targets, .. }) => targets.iter().map(|t| t.out).collect(),
        }
    }

    /// The key that it reads, if any. No step reads two.
    pub fn key(&self) -> Option<usize> {
        let Self::Sum { terms, .. } = self else { return None };
        terms.iter().find_map(|term| match term.factor {
            Factor::Key { key, .. } => Some(key),
            _ => None,
        })
    }
}

/// Which steps wait for which.
pub struct Dependencies {
    /// For each value, the steps that read it, once for each time.
    pub readers: Vec<Vec<usize>>,
    /// For each step, its reads of values that are not inputs.
    pub waits: Vec<usize>,
}

impl Circuit {
    pub fn dependencies(&self) -> Dependencies {
        let mut readers = vec![Vec::new(); self.primes.len()];
        let mut waits = vec![0; self.steps.len()];
        for (index, step) in self.steps.iter().enumerate() {
            step.args().into_iter().for_each(|arg| readers[arg].push(index));
        }
        for out in self.steps.iter().flat_map(Step::outs) {
            readers[out].iter().for_each(|&reader| waits[reader] += 1);
        }
        Dependencies { readers, waits }
    }
}
