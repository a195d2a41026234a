//! Each operation of a program, as steps on limbs.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::builder::Builder;
use super::polynomial::Polynomial;
use super::{Circuit, Factor, Input, InputForm, Term, Value, constants, simplify};
use crate::encode::{Encoded, Encoder};
use crate::program::{Action, Operation};
use crate::ring::{PrimeIndex, Ring};

type Ciphertext = [Polynomial; 2];

enum Register {
    Ciphertext(Ciphertext),
    Constant(Encoded),
    /// An input plaintext's factor for every prime. Those that nothing reads cost nothing.
    Plaintext(Vec<Value>),
    Output,
}

struct Lowering<'a> {
    builder: Builder<'a>,
    encoder: &'a Encoder,
    registers: Vec<Register>,
    settled: HashMap<Polynomial, Polynomial>,
    /// The number in the circuit of each constant's limb, whose words are made last.
    constants: HashMap<(usize, PrimeIndex), Factor>,
}

pub fn compile(ring: &Ring, encoder: &Encoder, operations: &[Operation]) -> Result<Circuit> {
    let mut lowering = Lowering {
        builder: Builder::new(ring),
        encoder,
        registers: Vec::new(),
        settled: HashMap::new(),
        constants: HashMap::new(),
    };
    for (index, operation) in operations.iter().enumerate() {
        let register = lowering.lower(operation).with_context(|| format!("operation {index}"))?;
        lowering.registers.push(register);
    }

    let Lowering { builder: Builder { mut circuit, .. }, registers, constants, .. } = lowering;
    let limbs: Vec<_> = (constants.into_par_iter())
        .filter_map(|((register, prime), factor)| match (&registers[register], factor) {
            (Register::Constant(encoded), Factor::Constant(number)) => {
                Some((number, constants::evaluations(ring, encoded, prime)))
            }
            _ => None,
        })
        .collect();
    for (number, words) in limbs {
        circuit.constants[number] = words;
    }
    simplify::simplify(ring, &mut circuit);
    Ok(circuit)
}

impl Lowering<'_> {
    fn lower(&mut self, Operation { action, limbs, args }: &Operation) -> Result<Register> {
        let (ring, limbs) = (self.builder.ring, *limbs);
        ensure!((1..=ring.depth).contains(&limbs), "its limbs are out of range");
        if let Action::Multiply { key } | Action::Switch { key } = action {
            ensure!(*key < ring.elements.len(), "there is no key {key}");
        }
        Ok(Register::Ciphertext(match (action, &args[..]) {
            (Action::Constant { values }, []) => {
                return Ok(Register::Constant(self.encoder.encode(values)?));
            }
            (&Action::Encode { input }, []) => {
                let integers = self.input(input, InputForm::Slots, vec![0])[0];
                return Ok(Register::Plaintext(self.lift(integers, ring.primes.len())));
            }
            (Action::Store | Action::Export, &[arg]) => {
                self.output(arg, limbs, matches!(action, Action::Export))?;
                return Ok(Register::Output);
            }
            (&Action::Raise { input }, []) => {
                let integers = self.input(input, InputForm::Integers, vec![0, 0]);
                [0, 1].map(|half| Polynomial::settled(self.lift(integers[half], limbs)))
            }
            (&Action::Load { input }, []) => {
                let primes = (0..limbs).chain(0..limbs).collect();
                let values = self.input(input, InputForm::Stored, primes);
                [0, limbs].map(|start| Polynomial::settled(values[start..][..limbs].into()))
            }
            (Action::Dot, pairs @ [_, _, ..]) if pairs.len() % 2 == 0 => self.dot(pairs, limbs)?,
            (Action::Add, &[a, b]) => self.add([a, b], limbs, false)?,
            (Action::Subtract, &[a, b]) => self.add([a, b], limbs, true)?,
            (Action::AddPlain, &[a, b]) => self.add_plain(a, b, limbs)?,
            (&Action::Multiply { key }, &[a, b]) => self.multiply([a, b], key, limbs)?,
            (&Action::Switch { key }, &[arg]) => {
                let [c0, c1] = self.ciphertext(arg, limbs)?;
                let fits = c0.excess.len() == ring.special_for(limbs);
                let (c0, c1) = (if fits { c0 } else { self.settle(&c0) }, self.settle(&c1));
                self.builder.switch(&c1.limbs, key, [&c0, &Polynomial::settled(Vec::new())])
            }
            (Action::Rescale, &[arg]) => (self.ciphertext(arg, limbs + 1)?)
                .map(|half| Polynomial::settled(self.builder.divide(&half, limbs))),
            (Action::Drop, &[arg]) => {
                let mut halves = self.any_ciphertext(arg)?;
                ensure!(halves[0].limbs.len() > limbs, "it has no limbs to drop");
                halves.iter_mut().for_each(|half| half.limbs.truncate(limbs));
                halves
            }
            _ => bail!("it has the wrong number of arguments"),
        }))
    }

    /// A register, with each half settled if that has been paid for already.
    fn any_ciphertext(&self, register: usize) -> Result<Ciphertext> {
        let Some(Register::Ciphertext(halves)) = self.registers.get(register) else {
            bail!("register {register} holds no ciphertext");
        };
        Ok(halves.each_ref().map(|half| self.settled.get(half).unwrap_or(half).clone()))
    }

    fn ciphertext(&self, register: usize, limbs: usize) -> Result<Ciphertext> {
        let halves = self.any_ciphertext(register)?;
        ensure!(halves[0].limbs.len() == limbs, "register {register} has other limbs");
        Ok(halves)
    }

    fn check_plaintext(&self, register: usize) -> Result<()> {
        match self.registers.get(register) {
            Some(Register::Constant(_) | Register::Plaintext(_)) => Ok(()),
            _ => bail!("register {register} holds no plaintext"),
        }
    }

    fn plaintext(&mut self, register: usize, prime: PrimeIndex) -> Factor {
        if let Register::Plaintext(limbs) = &self.registers[register] {
            return Factor::Limb(limbs[prime]);
        }
        *self
            .constants
            .entry((register, prime))
            .or_insert_with(|| self.builder.constant(Vec::new()))
    }

    fn settle(&mut self, half: &Polynomial) -> Polynomial {
        let pay = || Polynomial::settled(self.builder.divide(half, half.limbs.len()));
        self.settled.entry(half.clone()).or_insert_with(pay).clone()
    }

    /// Settles those that owe other primes than the rest, and gives the number that the rest owe.
    fn align(&mut self, halves: &mut [Polynomial]) -> usize {
        let owed = halves.iter().map(|half| half.excess.len()).filter(|&owed| owed > 0).min();
        for half in halves.iter_mut().filter(|half| Some(half.excess.len()) != owed) {
            *half = self.settle(half);
        }
        owed.unwrap_or(0)
    }

    fn input(&mut self, index: usize, form: InputForm, primes: Vec<PrimeIndex>) -> Vec<Value> {
        let values: Vec<_> = primes.into_iter().map(|prime| self.builder.value(prime)).collect();
        self.builder.circuit.inputs.push(Input { index, form, values: values.clone() });
        values
    }

    fn lift(&mut self, integers: Value, primes: usize) -> Vec<Value> {
        let to: Vec<_> = (0..primes).map(|prime| (prime, 1)).collect();
        self.builder.extend(&[(integers, 1)], &to)
    }

    fn output(&mut self, register: usize, limbs: usize, exported: bool) -> Result<()> {
        let halves = self.ciphertext(register, limbs)?.map(|half| self.settle(&half).limbs);
        ensure!(!exported || limbs == 1, "only one limb can be exported");
        let builder = &mut self.builder;
        let over_degree = builder.ring.primes[0].inverse(builder.ring.degree as u64);
        // Copies, so that nothing else reads them. Most merge with the sums that they copy.
        let copy = |limb| {
            let term = match exported {
                true => Term::new(builder.inverse(limb), builder.scalar(over_degree)),
                false => Term::of(limb),
            };
            builder.sum(builder.prime_of(limb), vec![term])
        };
        let values = halves.concat().into_iter().map(copy).collect();
        self.builder.circuit.outputs.push(values);
        Ok(())
    }

    /// Σ half × factor.
    fn combine(
        &mut self,
        mut halves: Vec<Polynomial>,
        mut factor: impl FnMut(&mut Self, usize, PrimeIndex) -> Factor,
    ) -> Polynomial {
        let ring = self.builder.ring;
        let size = [halves[0].limbs.len(), self.align(&mut halves)];
        let mut terms = vec![Vec::new(); ring.primes.len()];
        for (prime, terms) in terms.iter_mut().enumerate() {
            for (at, half) in halves.iter().enumerate() {
                let limb = half.at(prime, ring.depth);
                terms.extend(limb.map(|limb| Term::new(limb, factor(self, at, prime))));
            }
        }
        self.builder.polynomial(size, 1, |_, prime| std::mem::take(&mut terms[prime]))
    }

    fn dot(&mut self, pairs: &[usize], limbs: usize) -> Result<Ciphertext> {
        let mut halves = [Vec::new(), Vec::new()];
        for pair in pairs.chunks_exact(2) {
            let [c0, c1] = self.ciphertext(pair[0], limbs)?;
            self.check_plaintext(pair[1])?;
            // Only c1 has to be settled for the next key switch, so only c0 gains by waiting.
            halves[0].push(c0);
            halves[1].push(self.settle(&c1));
        }
        let factor = |this: &mut Self, at: usize, prime| this.plaintext(pairs[2 * at + 1], prime);
        Ok(halves.map(|halves| self.combine(halves, factor)))
    }

    fn add(&mut self, [a, b]: [usize; 2], limbs: usize, subtract: bool) -> Result<Ciphertext> {
        let ([a0, a1], [b0, b1]) = (self.ciphertext(a, limbs)?, self.ciphertext(b, limbs)?);
        let sign = |this: &mut Self, at, prime: PrimeIndex| match subtract && at == 1 {
            true => this.builder.scalar(this.builder.ring.primes[prime].value - 1),
            false => Factor::One,
        };
        Ok([vec![a0, b0], vec![a1, b1]].map(|halves| self.combine(halves, sign)))
    }

    fn add_plain(&mut self, register: usize, plaintext: usize, limbs: usize) -> Result<Ciphertext> {
        let [mut c0, c1] = self.ciphertext(register, limbs)?;
        self.check_plaintext(plaintext)?;
        for (prime, limb) in c0.limbs.iter_mut().enumerate() {
            let plain = Term { limb: None, factor: self.plaintext(plaintext, prime) };
            *limb = self.builder.sum(prime, vec![Term::of(*limb), plain]);
        }
        Ok([c0, c1])
    }

    fn multiply(&mut self, [a, b]: [usize; 2], key: usize, limbs: usize) -> Result<Ciphertext> {
        let [a, b] = [self.ciphertext(a, limbs)?, self.ciphertext(b, limbs)?]
            .map(|halves| halves.map(|half| self.settle(&half).limbs));
        let [d0, d1, d2] = [&[(0, 0)][..], &[(0, 1), (1, 0)], &[(1, 1)]].map(|pairs| {
            self.builder.polynomial([limbs, 0], 1, |_, prime| {
                let term =
                    |&(i, j): &(usize, usize)| Term::new(a[i][prime], Factor::Limb(b[j][prime]));
                pairs.iter().map(term).collect()
            })
        });
        Ok(self.builder.switch(&d2.limbs, key, [&d0, &d1]))
    }
}
