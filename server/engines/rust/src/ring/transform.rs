//! The NTT modulo one prime, on residues in 64-bit words.

use std::cell::RefCell;

use aligned_vec::AVec;
use anyhow::{Context, Result};
use tfhe_ntt::{prime32, prime64};

pub enum Transform {
    /// Several times quicker, even with the copies to and from 32-bit words.
    Narrow(prime32::Plan),
    Wide(prime64::Plan),
}

thread_local! {
    static NARROWED: RefCell<AVec<u32>> = RefCell::new(AVec::new(0));
}

impl Transform {
    pub fn new(degree: usize, prime: u64) -> Result<Self> {
        let plan = if prime >> 31 == 0 {
            prime32::Plan::try_new(degree, prime as u32).map(Self::Narrow)
        } else {
            prime64::Plan::try_new(degree, prime).map(Self::Wide)
        };
        plan.with_context(|| format!("{prime} has no transform of degree {degree}"))
    }

    /// From coefficients to evaluations.
    pub fn forward(&self, limb: &mut [u64]) {
        match self {
            Self::Narrow(plan) => narrowed(limb, |words| plan.fwd(words)),
            Self::Wide(plan) => plan.fwd(limb),
        }
    }

    /// From evaluations to N times the coefficients.
    pub fn inverse(&self, limb: &mut [u64]) {
        match self {
            Self::Narrow(plan) => narrowed(limb, |words| plan.inv(words)),
            Self::Wide(plan) => plan.inv(limb),
        }
    }
}

fn narrowed(limb: &mut [u64], transform: impl FnOnce(&mut [u32])) {
    NARROWED.with_borrow_mut(|words| {
        words.resize(limb.len(), 0);
        words.iter_mut().zip(&*limb).for_each(|(narrow, &wide)| *narrow = wide as u32);
        transform(words);
        limb.iter_mut().zip(&**words).for_each(|(wide, &narrow)| *wide = narrow.into());
    });
}
