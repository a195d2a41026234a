//! Programs, keys and jobs as the server gives them, on any backend.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};
use rayon::prelude::*;
use veilcast_core::preset::Preset;
use veilcast_core::rlwe::{KeyPlace, expand_key_piece};
use veilcast_core::wire::KeyPiece;

use crate::backend::{Backend, Limbs, Progress, Share, Task};
use crate::circuit::{InputForm, compile};
use crate::encode::Encoder;
use crate::program::Operation;
use crate::ring::{PrimeIndex, Ring};

pub struct Engine<B> {
    pub ring: Arc<Ring>,
    backend: B,
    encoder: Encoder,
}

pub struct Program<B: Backend> {
    compiled: Arc<B::Program>,
    /// Each one's place among the job's inputs, its form and its limbs.
    inputs: Vec<(usize, InputForm, usize)>,
}

/// An input or an output of a job.
pub enum Data<Kept> {
    Bytes(Vec<u8>),
    Kept(Arc<Kept>),
}

pub struct Job<B: Backend>(B::Job);

impl<B: Backend> Job<B> {
    pub fn profile(&self) -> Vec<Share> {
        B::profile(&self.0)
    }
}

impl<B: Backend> Engine<B> {
    pub fn new(ring: Arc<Ring>, backend: B) -> Self {
        Self { encoder: Encoder::new(ring.degree), ring, backend }
    }

    pub fn program(&self, operations: &[Operation]) -> Result<Program<B>> {
        let circuit = compile(&self.ring, &self.encoder, operations)?;
        Ok(Program {
            inputs: circuit.inputs.iter().map(|i| (i.index, i.form, i.values.len())).collect(),
            compiled: Arc::new(self.backend.program(circuit)?),
        })
    }

    /// A key, from a function that writes `a` and then `b` for a digit and a prime.
    pub fn key(
        &self,
        piece: impl Fn(usize, PrimeIndex, &mut [u64]) -> Result<()> + Sync,
    ) -> Result<B::Key> {
        let ring = &*self.ring;
        let mut words = vec![0; ring.key_limb(0, 0, ring.primes.len()) * ring.degree];
        words.par_chunks_mut(2 * ring.degree).enumerate().try_for_each(|(at, halves)| {
            let (index, mut given) = (at / ring.digits, vec![0; halves.len()]);
            piece(at % ring.digits, index, &mut given)?;
            let prime = &ring.primes[index];
            let on_chain = index < ring.depth;
            let scale =
                if on_chain { prime.inverse(ring.product(ring.special(), index)) } else { 1 };
            for (limb, given) in halves.chunks_mut(ring.degree).zip(given.rchunks(ring.degree)) {
                for (word, place) in limb.iter_mut().zip(ring.places(index)) {
                    *word = prime.product(given[place], scale);
                }
            }
            anyhow::Ok(())
        })?;
        self.backend.key(words)
    }

    /// The key with this number, from its pieces as the client sent them and in their order.
    pub fn key_from(&self, preset: &Preset, key: usize, pieces: &[&[u8]]) -> Result<B::Key> {
        self.key(|digit, limb, words| {
            let message = pieces.get(limb * preset.digits + digit).context("a piece is missing")?;
            let piece = KeyPiece::parse(preset, message)?;
            let place = KeyPlace::of(preset, piece.index)?;
            ensure!(
                (place.key, place.digit, place.limb) == (key, digit, limb),
                "a piece is astray"
            );
            Ok(expand_key_piece(preset, &piece, words)?)
        })
    }

    pub fn begin(
        &self,
        program: &Program<B>,
        keys: Arc<Vec<B::Key>>,
        inputs: &[Data<B::Kept>],
        keep: bool,
    ) -> Result<Job<B>> {
        ensure!(keys.len() == self.ring.elements.len(), "a key is missing");
        let inputs = (program.inputs.par_iter())
            .map(|&(index, form, limbs)| {
                let input = inputs.get(index).context("it is missing");
                (input.and_then(|input| self.take_in(input, form, limbs)))
                    .with_context(|| format!("input {index}"))
            })
            .collect::<Result<_>>()?;
        let task = Task { program: program.compiled.clone(), keys, inputs, keep };
        Ok(Job(self.backend.begin(task)))
    }

    pub fn advance(
        &self,
        job: &mut Job<B>,
        deadline: Instant,
    ) -> Result<Progress<Vec<Data<B::Kept>>>> {
        let outputs = match self.backend.advance(&mut job.0, deadline)? {
            Progress::Running(done) => return Ok(Progress::Running(done)),
            Progress::Done(outputs) => outputs.into_iter(),
        };
        let data = outputs.map(|limbs| match limbs {
            Limbs::Kept(kept) => Data::Kept(kept),
            Limbs::Words(words) => Data::Bytes(cast_slice(&words).into()),
        });
        Ok(Progress::Done(data.collect()))
    }

    fn take_in(
        &self,
        data: &Data<B::Kept>,
        form: InputForm,
        limbs: usize,
    ) -> Result<Limbs<B::Kept>> {
        let degree = self.ring.degree;
        let words = match (data, form) {
            (Data::Kept(kept), InputForm::Stored) => return Ok(Limbs::Kept(kept.clone())),
            (Data::Kept(_), _) => bail!("only a stored ciphertext can have been kept"),
            (Data::Bytes(bytes), InputForm::Stored) => pod_collect_to_vec(bytes),
            (Data::Bytes(bytes), InputForm::Integers) => {
                // A c0 of zeros is left out.
                let mut words = vec![0; if bytes.len() == 8 * degree { degree } else { 0 }];
                words.extend(self.residues(pod_collect_to_vec(bytes))?);
                words
            }
            (Data::Bytes(bytes), InputForm::Slots) => {
                let encoded = self.encoder.encode(bytes)?;
                ensure!(encoded.exponent == 0, "it is too large");
                self.residues(encoded.mantissas)?
            }
        };
        ensure!(words.len() == limbs * degree, "it has the wrong length");
        Ok(Limbs::Words(words))
    }

    /// Modulo the chain's first prime, from which a circuit lifts them.
    fn residues(&self, integers: Vec<i64>) -> Result<Vec<u64>> {
        let prime = self.ring.primes[0].value;
        ensure!(integers.iter().all(|x| x.unsigned_abs() <= prime / 4), "it is too large");
        Ok(integers.into_iter().map(|x| (x + (x >> 63 & prime as i64)) as u64).collect())
    }
}
