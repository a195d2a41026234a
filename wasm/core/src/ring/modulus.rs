use super::Word;
use super::lanes::Lanes;

/// An odd prime q with two spare bits in its word, so that sums can stay unreduced below 4q.
#[derive(Clone, Copy)]
pub struct Modulus<W: Word> {
    prime: u64,
    pub(crate) q: W::Lanes,
    pub(crate) twice: W::Lanes,
    /// −1/q modulo R, where R = 2^W::BITS.
    minus_inverse: W::Lanes,
    /// R mod q, with ⌊(R mod q)·R/q⌋.
    radix: Factor<W::Lanes>,
    /// ⌊R/q⌋.
    turn_step: W::Lanes,
    /// −⌊q/2^16⌋ and 1, as the halves of 32 bits.
    pub(super) over_half_word: W::Lanes,
    /// 2^15. As a literal, V8 would build it again on every turn of a loop.
    pub(super) half_sign: W::Lanes,
}

/// A multiplier w < q with ⌊w·R/q⌋ beside it, which spares its products a division (Shoup).
#[derive(Clone, Copy)]
pub struct Factor<L> {
    pub(crate) value: L,
    pub(crate) quotient: L,
}

impl<W: Word> Modulus<W> {
    /// Panics unless `prime` is odd and leaves two bits of the word free.
    #[inline(never)]
    pub fn new(prime: u64) -> Self {
        assert!(prime & 1 == 1 && prime >> (W::BITS - 2) == 0, "the prime does not suit the word");
        let splat = |value: u128| W::Lanes::splat(W::truncate(value as u64));
        let (q, r) = (u128::from(prime), 1u128 << W::BITS);
        // Each Newton step doubles the inverse's correct bits.
        let inverse =
            (0..6).fold(1u64, |x, _| x.wrapping_mul(2u64.wrapping_sub(prime.wrapping_mul(x))));
        Self {
            prime,
            q: splat(q),
            twice: splat(2 * q),
            minus_inverse: splat(inverse.wrapping_neg().into()),
            radix: Factor { value: splat(r % q), quotient: splat(r % q * r / q) },
            turn_step: splat(r / q),
            half_sign: splat(1 << 15),
            over_half_word: splat((2u128 << 16).wrapping_sub(q >> 16)),
        }
    }

    /// The prime itself.
    pub fn prime(&self) -> u64 {
        self.prime
    }

    /// The prime's bit length.
    pub fn bits(&self) -> u32 {
        self.prime.ilog2() + 1
    }

    /// x·w in `[0, 2q)`, for any word x: the estimate of the quotient is at most one short.
    #[inline(always)]
    pub fn mul(&self, x: W::Lanes, w: Factor<W::Lanes>) -> W::Lanes {
        x * w.value - x.mul_high(w.quotient) * self.q
    }

    /// Takes `[0, 4q)` to `[0, q)`.
    #[inline(always)]
    pub fn reduce(&self, x: W::Lanes) -> W::Lanes {
        x.fold(self.twice).fold(self.q)
    }

    /// Readies w < q for [`Self::mul`]. w·R − (w·R mod q) is a multiple of q, so a product with
    /// the inverse divides it exactly, and in constant time.
    #[inline(always)]
    pub fn factor(&self, w: W::Lanes) -> Factor<W::Lanes> {
        Factor { value: w, quotient: self.mul(w, self.radix).fold(self.q) * self.minus_inverse }
    }

    /// x·w in `[0, q)`, for a w < q that is used only once.
    #[inline(always)]
    pub fn product_of(&self, x: W::Lanes, w: W::Lanes) -> W::Lanes {
        self.mul(x, self.factor(w)).fold(self.q)
    }

    /// [`Self::factor`] for one value in every lane.
    #[inline(never)]
    pub fn constant(&self, w: u64) -> Factor<W::Lanes> {
        self.factor(W::Lanes::splat(W::truncate(w)))
    }

    /// x < q as a *turn*: the fraction x/q of the word's whole range, at most two units short.
    #[inline(always)]
    pub fn to_turn(&self, x: W::Lanes) -> W::Lanes {
        x * self.turn_step + x.mul_high(self.radix.quotient)
    }

    /// The residue ⌊turn·q/R⌋.
    #[inline(always)]
    pub fn at_turn(&self, turn: W::Lanes) -> W::Lanes {
        turn.mul_high(self.q)
    }

    /// The residue of a small signed value in two's complement.
    #[inline(always)]
    pub fn lift(&self, signed: W::Lanes) -> W::Lanes {
        (signed + self.q).fold(self.q)
    }

    /// a·b mod q. Its time may vary: for public values only.
    #[inline(never)]
    pub fn product(&self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.prime)) as u64
    }

    /// base^exponent mod q, for public values only.
    #[inline(never)]
    pub fn power(&self, base: u64, exponent: u64) -> u64 {
        (0..u64::BITS).rev().fold(1, |result, bit| {
            let square = self.product(result, result);
            if exponent >> bit & 1 == 1 { self.product(square, base) } else { square }
        })
    }

    /// 1/value mod q, for public values only.
    pub fn inverse(&self, value: u64) -> u64 {
        self.power(value, self.prime - 2)
    }
}
