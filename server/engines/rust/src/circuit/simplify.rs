//! Removes what no output needs, and merges sums so that each pass over memory does more.

use super::{Circuit, Factor, Step, Term, Value, max_terms};
use crate::ring::Ring;

pub fn simplify(ring: &Ring, circuit: &mut Circuit) {
    prune(circuit);
    merge_sums(ring, circuit);
    prune(circuit);
}

fn prune(circuit: &mut Circuit) {
    let mut needed = vec![false; circuit.primes.len()];
    circuit.outputs.iter().flatten().for_each(|&out| needed[out] = true);
    circuit.steps.reverse();
    circuit.steps.retain_mut(|step| {
        if let Step::Convert(conversion) = step {
            conversion.targets.retain(|target| needed[target.out]);
        }
        let live = step.outs().into_iter().any(|out| needed[out]);
        step.args().into_iter().for_each(|arg| needed[arg] |= live);
        live
    });
    circuit.steps.reverse();
}

/// A sum that is only added into another gives that one its terms.
fn merge_sums(ring: &Ring, circuit: &mut Circuit) {
    let readers = circuit.dependencies().readers;
    let mut mergeable: Vec<Option<(Vec<Term>, Option<usize>)>> = vec![None; circuit.primes.len()];
    for step in &mut circuit.steps {
        let mut key = step.key();
        let Step::Sum { out, terms, element } = step else { continue };
        let most = max_terms(&ring.primes[circuit.primes[*out]]);
        for at in (0..terms.len()).rev() {
            let Some((inner, inner_key)) = added(terms[at]).and_then(|limb| mergeable[limb].take())
            else {
                continue;
            };
            let one_key = key.zip(inner_key).is_none_or(|(a, b)| a == b);
            if one_key && terms.len() - 1 + inner.len() <= most {
                terms.splice(at..=at, inner);
                key = key.or(inner_key);
            }
        }
        if *element == 1 && readers[*out].len() == 1 {
            mergeable[*out] = Some((terms.clone(), key));
        }
    }
}

fn added(term: Term) -> Option<Value> {
    term.limb.filter(|_| term.factor == Factor::One)
}
