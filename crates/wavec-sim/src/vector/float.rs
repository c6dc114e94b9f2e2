//! Floating-point formats, and rounding to them in each of the four modes.

use half::{bf16, f16};

/// A rounding mode, in the order of the MODE register's field.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Round {
    #[default]
    Nearest,
    Up,
    Down,
    Zero,
}

/// A binary floating-point format no wider than `f64`.
pub(crate) trait Float: Copy {
    const BITS: u32;
    /// The width of the fraction field.
    const FRACTION: u32;
    const SIGN: u64 = 1 << (Self::BITS - 1);
    /// The bit that tells a quiet NaN from a signalling one.
    const QUIET: u64 = 1 << (Self::FRACTION - 1);
    /// The exponent field of infinities and NaNs.
    const TOP_EXPONENT: i32 = (1 << (Self::BITS - 1 - Self::FRACTION)) - 1;
    const BIAS: i32 = Self::TOP_EXPONENT / 2;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    /// The same value, exactly.
    fn wide(self) -> f64;
    /// The nearest value, ties to even.
    fn nearest(value: f64) -> Self;

    fn rounded(value: f64, mode: Round) -> Self {
        let nearest = Self::nearest(value);
        if mode == Round::Nearest { nearest } else { nearest.directed(value - nearest.wide(), mode) }
    }

    /// Turns the nearest value to a result into the one that `mode` asks for. `error` has the sign
    /// of the exact result minus `self`.
    fn directed(self, error: f64, mode: Round) -> Self {
        let moves = match mode {
            Round::Nearest => false,
            Round::Up => error > 0.0,
            Round::Down => error < 0.0,
            Round::Zero if self.is_negative() => error > 0.0,
            Round::Zero => error < 0.0,
        };
        if moves { self.neighbour(error) } else { self }
    }

    /// The next value on the side that the sign of `direction` names.
    fn neighbour(self, direction: f64) -> Self {
        let outward = (direction < 0.0) == self.is_negative();
        Self::with_bits(if outward { self.bits() + 1 } else { self.bits() - 1 })
    }

    /// Rounds to odd, after which rounding to a narrower format acts as the only rounding.
    fn sticky(self, error: f64) -> Self {
        if self.bits() & 1 == 0 && error.abs() > 0.0 { self.neighbour(error) } else { self }
    }

    /// `self * b + c`, rounded once.
    fn fused(self, b: Self, c: Self, mode: Round) -> Self {
        Self::rounded(narrow_fma(self.wide(), b.wide(), c.wide(), mode), mode)
    }

    fn plus(self, b: Self, mode: Round) -> Self {
        match mode {
            Round::Nearest => Self::nearest(self.wide() + b.wide()),
            _ => self.fused(Self::nearest(1.0), b, mode),
        }
    }

    fn times(self, b: Self, mode: Round) -> Self {
        match mode {
            Round::Nearest => Self::nearest(self.wide() * b.wide()),
            // A zero of the product's own sign changes no result.
            _ => self.fused(b, Self::with_bits((self.bits() ^ b.bits()) & Self::SIGN), mode),
        }
    }

    fn negated(self) -> Self {
        Self::with_bits(self.bits() ^ Self::SIGN)
    }

    fn is_negative(self) -> bool {
        self.bits() & Self::SIGN != 0
    }

    /// The biased exponent field.
    fn exponent(self) -> i32 {
        (self.bits() >> Self::FRACTION) as i32 & Self::TOP_EXPONENT
    }

    fn is_denormal(self) -> bool {
        self.exponent() == 0 && self.bits() & !Self::SIGN != 0
    }

    fn is_signalling(self) -> bool {
        self.wide().is_nan() && self.bits() & Self::QUIET == 0
    }

    /// Zero of the same sign in place of a denormal.
    fn flushed(self) -> Self {
        Self::with_bits(if self.exponent() == 0 { self.bits() & Self::SIGN } else { self.bits() })
    }

    /// The smaller operand, where a NaN loses and -0 is below +0.
    fn smaller(self, other: Self) -> Self {
        let (a, b) = (self.wide(), other.wide());
        if b.is_nan() || a < b || (a == b && self.is_negative()) { self } else { other }
    }

    /// The larger operand, where a NaN loses and +0 is above -0.
    fn larger(self, other: Self) -> Self {
        self.negated().smaller(other.negated()).negated()
    }
}

/// The rounded sum, and what the rounding lost.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

/// An exact zero from terms of opposite signs is negative only when rounding down.
fn signed_zero(sum: f64, product: f64, addend: f64, mode: Round) -> f64 {
    let cancelled = sum == 0.0 && product.is_sign_negative() != addend.is_sign_negative();
    if cancelled && mode == Round::Down { -0.0 } else { sum }
}

/// `a * b + c` rounded to odd, for factors so narrow that their product is exact.
pub(crate) fn narrow_fma(a: f64, b: f64, c: f64, mode: Round) -> f64 {
    let (sum, error) = two_sum(a * b, c);
    signed_zero(sum.sticky(error), a * b, c, mode)
}

/// `value` times two to the `power`, rounded once.
pub(crate) fn scale(value: f64, power: i32) -> f64 {
    libm::scalbn(value, power)
}

macro_rules! sixteen_bits {
    ($type:ty, $fraction:literal) => {
        impl Float for $type {
            const BITS: u32 = 16;
            const FRACTION: u32 = $fraction;

            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as u16)
            }

            fn wide(self) -> f64 {
                self.to_f32().into()
            }

            fn nearest(value: f64) -> Self {
                // The crate's own conversion from f64 rounds twice.
                let single = value as f32;
                Self::from_f32(single.sticky(value - f64::from(single)))
            }
        }
    };
}

sixteen_bits!(f16, 10);
sixteen_bits!(bf16, 7);

impl Float for f32 {
    const BITS: u32 = 32;
    const FRACTION: u32 = 23;

    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    fn wide(self) -> f64 {
        self.into()
    }

    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const BITS: u32 = 64;
    const FRACTION: u32 = 52;

    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    fn wide(self) -> f64 {
        self
    }

    fn nearest(value: f64) -> Self {
        value
    }

    fn fused(self, b: Self, c: Self, mode: Round) -> Self {
        let nearest = self.mul_add(b, c);
        if mode == Round::Nearest || !(self.is_finite() && b.is_finite() && c.is_finite()) {
            return nearest;
        }
        if nearest.is_infinite() {
            return nearest.directed(-nearest, mode);
        }
        // The error of an FMA as a sum of exact terms; they are exact unless the product underflows.
        let product = self * b;
        let (low, low_error) = two_sum(self.mul_add(b, -product), c);
        let (high, high_error) = two_sum(product, low);
        let error = (high - nearest) + high_error + low_error;
        signed_zero(nearest, product, c, mode).directed(error, mode)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODES: [Round; 4] = [Round::Nearest, Round::Up, Round::Down, Round::Zero];

    fn tiny_addend_moves_one_step<F: Float>() {
        let (one, tiny) = (F::nearest(1.0), F::with_bits(1));
        let steps = |a: F, b: F| MODES.map(|mode| a.plus(b, mode).bits().wrapping_sub(a.bits()) as i64);
        assert_eq!(steps(one, tiny), [0, 1, 0, 0]);
        assert_eq!(steps(one, tiny.negated()), [0, 0, -1, -1]);
        assert_eq!(steps(one.negated(), tiny), [0, -1, 0, -1]);
        assert_eq!(MODES.map(|mode| one.plus(one.negated(), mode).is_negative()), [false, false, true, false]);
        let largest = F::nearest(f64::INFINITY).neighbour(-1.0);
        assert_eq!(MODES.map(|mode| largest.times(largest, mode).wide().is_finite()), [false, false, true, true]);
    }

    #[test]
    fn each_mode_rounds_its_own_way() {
        tiny_addend_moves_one_step::<f16>();
        tiny_addend_moves_one_step::<f32>();
        tiny_addend_moves_one_step::<f64>();
    }

    #[test]
    fn half_precision_rounds_once() {
        assert_eq!(f16::nearest(1.0 + scale(1.0, -11) + scale(1.0, -40)).to_bits(), 0x3c01);
        assert_eq!(f16::nearest(1.0 + scale(1.0, -11)).to_bits(), 0x3c00);
    }

    #[test]
    fn single_precision_fma_agrees_with_the_host() {
        let mut state = 1u32;
        let mut random = || {
            state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            f32::from_bits(state ^ state >> 15)
        };
        for _ in 0..100_000 {
            let (a, b, c) = (random(), random(), random());
            let (ours, host) = (a.fused(b, c, Round::Nearest), a.mul_add(b, c));
            assert!(ours.to_bits() == host.to_bits() || (ours.is_nan() && host.is_nan()), "{a} * {b} + {c}");
        }
    }
}
