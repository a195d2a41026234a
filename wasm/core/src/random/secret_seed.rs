use zeroize::Zeroizing;

use super::Seed;

#[cfg(feature = "alloc")]
type Home<T> = alloc::boxed::Box<T>;
#[cfg(not(feature = "alloc"))]
type Home<T> = T;

/// A seed that is wiped when dropped. It lives on the heap if there is one, so that moving its
/// owner leaves no copy behind.
#[derive(Clone)]
pub(crate) struct SecretSeed(Home<Zeroizing<Seed>>);

impl SecretSeed {
    #[allow(clippy::useless_conversion, reason = "it is only useless without a heap")]
    pub fn new(seed: &Seed) -> Self {
        Self(Zeroizing::new(*seed).into())
    }

    pub fn expose(&self) -> &Seed {
        &self.0
    }
}
