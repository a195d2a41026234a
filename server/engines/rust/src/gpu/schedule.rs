//! Turns a circuit into dispatches, each of which takes every ready step of one kind.

use std::collections::BTreeSet;
use std::ops::Range;

use veilcast_kernels::limbs::{self, Script, Share, Slot};

use crate::circuit::{Circuit, Conversion, Dependencies, Factor, Step, Value};

/// How far past the earliest ready step a dispatch may reach. It is enough to pair the two halves
/// of a mask, and it bounds the memory that running ahead takes.
const LOOKAHEAD: usize = 8192;

pub struct Schedule<'a> {
    pub script: Script<'a>,
    pub slots: usize,
    pub inputs: Vec<Range<Slot>>,
    pub outputs: Vec<Range<Slot>>,
}

pub fn schedule(circuit: &Circuit, degree: usize) -> Schedule<'_> {
    let Dependencies { readers, mut waits } = circuit.dependencies();
    let mut slots = Slots {
        places: vec![None; readers.len()],
        reads: readers.iter().map(Vec::len).collect(),
        free: Vec::new(),
        count: 0,
    };
    let inputs = circuit.inputs.iter().map(|input| slots.reserve(&input.values)).collect();
    let outputs = circuit.outputs.iter().map(|output| slots.reserve(output)).collect();
    let mut script = Script::new(degree);

    let mut ready: BTreeSet<_> = (0..waits.len()).filter(|&step| waits[step] == 0).collect();
    while let Some(&first) = ready.first() {
        let (kind, mut key) = (std::mem::discriminant(&circuit.steps[first]), None);
        let steps: Vec<_> = ready
            .extract_if(first..first + LOOKAHEAD, |&step| {
                let step = &circuit.steps[step];
                let shares_key = |own| *key.get_or_insert(own) == own;
                std::mem::discriminant(step) == kind && step.key().is_none_or(shares_key)
            })
            .map(|step| &circuit.steps[step])
            .collect();
        steps.iter().for_each(|step| slots.place(step));
        dispatch(&mut script, circuit, &steps, key, &slots);
        for step in steps {
            slots.release(step);
            for &reader in step.outs().into_iter().flat_map(|out| &readers[out]) {
                waits[reader] -= 1;
                if waits[reader] == 0 {
                    ready.insert(reader);
                }
            }
        }
    }
    Schedule { script, slots: slots.count as usize, inputs, outputs }
}

/// Where each value lies. The slot freed last is taken first, since it may still be in the cache.
struct Slots {
    places: Vec<Option<Slot>>,
    /// For each value, the reads still to come.
    reads: Vec<usize>,
    free: Vec<Slot>,
    count: Slot,
}

impl Slots {
    fn of(&self, value: Value) -> Slot {
        self.places[value].expect("a step follows its arguments")
    }

    /// Side by side, so that one copy moves them.
    fn reserve(&mut self, values: &[Value]) -> Range<Slot> {
        let start = self.count;
        values.iter().for_each(|&value| self.places[value] = Some(self.fresh()));
        start..self.count
    }

    fn fresh(&mut self) -> Slot {
        self.count += 1;
        self.count - 1
    }

    fn place(&mut self, step: &Step) {
        if let &(Step::Forward { out, arg } | Step::Inverse { out, arg }) = step
            && self.reads[arg] == 1
        {
            // In place, so the slot gets a read that never comes.
            self.reads[arg] += 1;
            self.places[out] = self.places[arg];
        }
        for out in step.outs() {
            if self.places[out].is_none() {
                self.places[out] = Some(self.free.pop().unwrap_or_else(|| self.fresh()));
            }
        }
    }

    fn release(&mut self, step: &Step) {
        for arg in step.args() {
            self.reads[arg] -= 1;
            if self.reads[arg] == 0 {
                self.free.push(self.of(arg));
            }
        }
    }
}

/// Restates steps, which are all of one kind, in the kernels' terms.
fn dispatch<'a>(
    script: &mut Script<'a>,
    circuit: &'a Circuit,
    steps: &[&'a Step],
    key: Option<usize>,
    slots: &Slots,
) {
    let prime = |value: Value| circuit.primes[value] as u32;
    let share = |value, numbers| Share { slot: slots.of(value), prime: prime(value), numbers };
    let factor = |factor| match factor {
        Factor::One => limbs::Factor::Constant(&[1]),
        Factor::Limb(value) => limbs::Factor::Limb(slots.of(value)),
        Factor::Constant(number) => limbs::Factor::Constant(&circuit.constants[number]),
        Factor::Key { limb, .. } => limbs::Factor::Key(limb as u32),
    };
    let (mut transforms, mut sums, mut conversions) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps {
        match step {
            &&(Step::Forward { out, arg } | Step::Inverse { out, arg }) => {
                transforms.push(limbs::Transform {
                    out: slots.of(out),
                    prime: prime(out),
                    arg: slots.of(arg),
                })
            }
            Step::Sum { out, terms, element } => sums.push(limbs::Sum {
                out: slots.of(*out),
                prime: prime(*out),
                element: *element,
                terms: (terms.iter())
                    .map(|term| (term.limb.map(|limb| slots.of(limb)), factor(term.factor)))
                    .collect(),
            }),
            Step::Convert(Conversion { sources, targets }) => conversions.push(limbs::Conversion {
                sources: (sources.iter())
                    .map(|source| share(source.limb, std::slice::from_ref(&source.scale)))
                    .collect(),
                targets: targets.iter().map(|target| share(target.out, &target.weights)).collect(),
            }),
        }
    }
    match steps[0] {
        Step::Forward { .. } => script.forward(&transforms),
        Step::Inverse { .. } => script.inverse(&transforms),
        Step::Sum { .. } => script.sum(key, &sums),
        Step::Convert(_) => script.convert(&conversions),
    }
}
