//! A limb's memory. It is reused, newest first, so that it is usually still in a cache.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use aligned_vec::{AVec, avec};

const MOST_IDLE_BYTES: usize = 256 << 20;

static IDLE: Mutex<Vec<AVec<u64>>> = Mutex::new(Vec::new());

pub struct Limb(AVec<u64>);

impl Limb {
    /// Its words are whatever the last user left.
    pub fn stale(degree: usize) -> Self {
        let idle = IDLE.lock().expect("unpoisoned").pop();
        Self(idle.filter(|words| words.len() == degree).unwrap_or_else(|| avec![0; degree]))
    }

    pub fn copy_of(words: &[u64]) -> Self {
        let mut limb = Self::stale(words.len());
        limb.copy_from_slice(words);
        limb
    }
}

impl Clone for Limb {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl Drop for Limb {
    fn drop(&mut self) {
        let mut idle = IDLE.lock().expect("unpoisoned");
        if idle.len() * size_of_val(&*self.0) < MOST_IDLE_BYTES {
            idle.push(std::mem::replace(&mut self.0, AVec::new(0)));
        }
    }
}

impl Deref for Limb {
    type Target = [u64];

    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Limb {
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}
