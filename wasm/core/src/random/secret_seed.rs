use zeroize::Zeroize;

use super::Seed;

#[cfg(feature = "alloc")]
type Home<T> = alloc::boxed::Box<T>;
#[cfg(not(feature = "alloc"))]
type Home<T> = T;

/// A seed that is wiped when dropped. It lives on the heap if there is one, so that moving its
/// owner leaves no copy behind.
#[derive(Clone)]
pub(crate) struct SecretSeed(Home<Seed>);

impl SecretSeed {
    #[allow(clippy::useless_conversion, reason = "it is only useless without a heap")]
    #[inline(never)]
    pub fn new(seed: &Seed) -> Self {
        Self((*seed).into())
    }

    pub fn expose(&self) -> &Seed {
        &self.0
    }
}

impl Drop for SecretSeed {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.zeroize();
    }
}
