//! The products and butterflies that a transform is built from.

use super::lanes::{Lanes, U32x4, reread};
use super::{Factor, Modulus, Word};

/// One way to multiply modulo q. Each operation may scale its result, and add a constant to it.
pub trait Arithmetic<W: Word> {
    /// Each operation divides by this power of two. Zero means that all of them are exact.
    const SHIFT: u64;

    /// A multiplier in this arithmetic's form.
    fn ready(m: &Modulus<W>, w: Factor<W::Lanes>) -> Factor<W::Lanes>;
    /// What a loop should use for multipliers that do not change in it.
    #[inline(always)]
    fn hold<T>(multipliers: &T) -> &T {
        multipliers
    }
    /// x·w.
    fn mul(m: &Modulus<W>, x: W::Lanes, w: Factor<W::Lanes>) -> W::Lanes;
    /// Cooley–Tukey: x + y·w and x − y·w.
    fn forward(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2];
    /// Gentleman–Sande, for a negated twiddle: x + y and (y − x)·w.
    fn inverse(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2];
}

/// Shoup's products in Harvey's lazy butterflies, which are exact.
pub struct Exact;

impl<W: Word> Arithmetic<W> for Exact {
    const SHIFT: u64 = 0;

    #[inline(always)]
    fn ready(_: &Modulus<W>, w: Factor<W::Lanes>) -> Factor<W::Lanes> {
        w
    }

    #[inline(always)]
    fn hold<T>(multipliers: &T) -> &T {
        reread(multipliers)
    }

    #[inline(always)]
    fn mul(m: &Modulus<W>, x: W::Lanes, w: Factor<W::Lanes>) -> W::Lanes {
        m.mul(x, w)
    }

    /// Inputs below 4q give x < 2q and y < 2q, so both outputs are below 4q.
    #[inline(always)]
    fn forward(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2] {
        let (x, y) = (x.fold(m.twice), m.mul(y, w));
        [x + y, x + m.twice - y]
    }

    /// Inputs below 2q give a sum and a difference below 4q, and outputs below 2q.
    #[inline(always)]
    fn inverse(m: &Modulus<W>, x: W::Lanes, y: W::Lanes, w: Factor<W::Lanes>) -> [W::Lanes; 2] {
        [(x + y).fold(m.twice), m.mul(y + m.twice - x, w)]
    }
}

/// Montgomery's products on signed 16-bit halves. Wasm has no high product, and on x86 a butterfly
/// takes ten instructions this way against fifteen. Each step is off by a constant that does not
/// depend on its input, so a whole transform is off by what it makes of zero.
///
/// For q = c·2^16 + 1 below 2^30 − 2^17, `shrink` gives at most q/2 + 2^15 in size and `mul` at most
/// q + 2^15. So every sum and difference is less than 2^31 − 2^16 in size, and fits a signed word.
pub struct ByHalves;

impl ByHalves {
    /// The word whose signed halves make x − 2^15.
    #[inline(always)]
    fn halves(m: &Modulus<u32>, x: U32x4) -> U32x4 {
        x ^ m.half_sign
    }

    /// x/2^16, for any signed x: 1/2^16 is −c.
    #[inline(always)]
    fn shrink(m: &Modulus<u32>, x: U32x4) -> U32x4 {
        Self::halves(m, x).dot_halves(m.over_half_word)
    }
}

impl Arithmetic<u32> for ByHalves {
    const SHIFT: u64 = 16;

    /// The low halves of w and w·2^16, both centred, and then their high halves.
    #[inline(never)]
    fn ready(m: &Modulus<u32>, w: Factor<U32x4>) -> Factor<U32x4> {
        assert!(m.prime() % (1 << 16) == 1 && m.prime() < (1 << 30) - (1 << 17));
        let (half, low) = (m.q >> 1, U32x4::splat(0xffff));
        let [a, b] = [w.value, m.mul(U32x4::splat(1 << 16), w)]
            .map(|x| Self::halves(m, m.reduce(x + half) - half + m.half_sign));
        Factor { value: (a & low) + (b << 16), quotient: (a >> 16) + ((b >> 16) << 16) }
    }

    #[inline(always)]
    fn mul(m: &Modulus<u32>, x: U32x4, w: Factor<U32x4>) -> U32x4 {
        let x = Self::halves(m, x);
        x.dot_halves(w.quotient) + Self::shrink(m, x.dot_halves(w.value))
    }

    #[inline(always)]
    fn forward(m: &Modulus<u32>, x: U32x4, y: U32x4, w: Factor<U32x4>) -> [U32x4; 2] {
        let (x, y) = (Self::shrink(m, x), Self::mul(m, y, w));
        [x + y, x - y]
    }

    #[inline(always)]
    fn inverse(m: &Modulus<u32>, x: U32x4, y: U32x4, w: Factor<U32x4>) -> [U32x4; 2] {
        [Self::shrink(m, x + y), Self::mul(m, y - x, w)]
    }
}
