//! Inline constants: the values that a source can name without a literal.

use crate::{Chip, Features, Kind, Operand};

const FIRST_INT: u16 = Operand::int(0).code();
const LAST_POSITIVE: u16 = Operand::int(64).code();
const FIRST_NEGATIVE: u16 = Operand::int(-1).code();
const LAST_NEGATIVE: u16 = Operand::int(-16).code();
pub(crate) const FIRST_FLOAT: u16 = 240;
/// The one inline float that is no power of two, and has no negative.
pub(crate) const INVERSE_TWO_PI: u16 = 248;

/// The layout of a float type, as far as inline constants need it.
#[derive(Clone, Copy)]
struct FloatType {
    bits: u32,
    fraction_bits: u32,
    inverse_two_pi: u64,
}

const HALF: FloatType = FloatType { bits: 16, fraction_bits: 10, inverse_two_pi: 0x3118 };
const SINGLE: FloatType = FloatType { bits: 32, fraction_bits: 23, inverse_two_pi: 0x3e22_f983 };
const DOUBLE: FloatType = FloatType { bits: 64, fraction_bits: 52, inverse_two_pi: 0x3fc4_5f30_6dc9_c882 };

impl FloatType {
    /// The bits of 0.5. The codes run 0.5, -0.5, 1, -1, 2, -2, 4, -4.
    #[inline]
    const fn one_half(self) -> u64 {
        ((1 << (self.bits - self.fraction_bits - 2)) - 2) << self.fraction_bits
    }

    #[inline]
    const fn code_of(self, bits: u64) -> Option<Operand> {
        let sign = bits >> (self.bits - 1) & 1;
        let steps = (bits ^ sign << (self.bits - 1)).wrapping_sub(self.one_half());
        if steps & !(3 << self.fraction_bits) == 0 {
            Some(Operand::new(FIRST_FLOAT + (2 * (steps >> self.fraction_bits) + sign) as u16, 1))
        } else if bits == self.inverse_two_pi {
            Some(Operand::new(INVERSE_TWO_PI, 1))
        } else {
            None
        }
    }

    const fn bits_of(self, code: u16) -> u64 {
        let index = (code - FIRST_FLOAT) as u64;
        match code {
            INVERSE_TWO_PI => self.inverse_two_pi,
            _ => (index & 1) << (self.bits - 1) | (self.one_half() + ((index / 2) << self.fraction_bits)),
        }
    }
}

/// How many bits a source of this kind takes from a constant, and the type in which it gets the floats.
///
/// 16-bit integer sources get the low half of an f32, which is of no use. Packed sources get a whole word:
/// an f16 with zero above it, or for integers an f32 (LLVM, `getInlineEncodingV216`).
#[inline]
const fn reading(kind: Kind) -> (u32, Option<FloatType>) {
    match kind {
        Kind::B16 => (16, None),
        Kind::F16 => (16, Some(HALF)),
        Kind::F16x2 => (32, Some(HALF)),
        Kind::B32 | Kind::F32 | Kind::B16x2 => (32, Some(SINGLE)),
        Kind::B64 | Kind::F64 => (64, Some(DOUBLE)),
        Kind::Mask => (64, None),
        _ => (32, None),
    }
}

impl Operand {
    /// The inline constant that gives `bits` to a source of this kind. Bits above the kind's width are ignored;
    /// a [`Kind::Mask`] counts as 64 bits wide.
    ///
    /// For packed kinds, `bits` is the word before `op_sel` picks from it. So a value that is wanted in both
    /// halves is looked up with zero (or a negative integer's sign) above it, and `op_sel_hi` cleared.
    #[inline]
    pub const fn inline(bits: u64, kind: Kind) -> Option<Self> {
        let (width, float) = reading(kind);
        let raised = bits << (64 - width);
        match (raised as i64 >> (64 - width), float) {
            (int @ -16..=64, _) => Some(Self::int(int as i32)),
            (_, Some(float)) => float.code_of(raised >> (64 - width)),
            (_, None) => None,
        }
    }

    /// The inverse of [`Self::inline`]: the bits that a source of this kind gets, if this is an inline constant.
    #[inline]
    pub const fn inline_bits(self, kind: Kind) -> Option<u64> {
        let (width, float) = reading(kind);
        match (self.inline_int(), self.code(), float) {
            (Some(int), ..) => Some(int as u64 & u64::MAX >> (64 - width)),
            (_, code @ FIRST_FLOAT..=INVERSE_TWO_PI, Some(float)) => Some(float.bits_of(code)),
            _ => None,
        }
    }

    /// The inverse of [`Self::int`].
    #[inline]
    pub const fn inline_int(self) -> Option<i32> {
        match self.code() {
            code @ FIRST_INT..=LAST_POSITIVE => Some((code - FIRST_INT) as i32),
            code @ FIRST_NEGATIVE..=LAST_NEGATIVE => Some(LAST_POSITIVE as i32 - code as i32),
            _ => None,
        }
    }

    /// Whether this is an inline constant.
    #[inline]
    pub const fn is_inline(self) -> bool {
        matches!(self.code(), FIRST_INT..=LAST_NEGATIVE | FIRST_FLOAT..=INVERSE_TWO_PI)
    }

    /// Whether this stands for the instruction's literal.
    #[inline]
    pub const fn is_literal(self) -> bool {
        self.code() == Self::LITERAL.code()
    }
}

impl Chip {
    /// [`Operand::inline`], among the constants that this chip has.
    #[inline]
    pub fn inline(&self, bits: u64, kind: Kind) -> Option<Operand> {
        // The 16-bit constants came with 1/(2π).
        let is_basic = |one: &Operand| one.code() != INVERSE_TWO_PI && !kind.is_half();
        Operand::inline(bits, kind).filter(|one| self.supports(Features::INVERSE_TWO_PI) || is_basic(one))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(bits: u64, kind: Kind) -> Option<u16> {
        Operand::inline(bits, kind).map(Operand::code)
    }

    #[test]
    fn floats_have_their_codes_in_each_width() {
        for (index, value) in [0.5f32, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0].into_iter().enumerate() {
            assert_eq!(code(value.to_bits().into(), Kind::B32), Some(240 + index as u16));
            assert_eq!(code(f64::from(value).to_bits(), Kind::F64), Some(240 + index as u16));
        }
        assert_eq!(code(0xc400, Kind::F16), Some(247));
        for value in [-0.0f32, 0.25, 8.0, 1.5, -0.159_154_94] {
            assert_eq!(code(value.to_bits().into(), Kind::F32), None);
        }
    }

    #[test]
    fn narrow_and_packed_sources_follow_their_own_rules() {
        assert_eq!(code(0xffff, Kind::B16), Some(193));
        assert_eq!(code(0x3c00, Kind::B16), None);
        assert_eq!(code(0x3c00, Kind::F16x2), Some(242));
        assert_eq!(code(0x3c00_3c00, Kind::F16x2), None);
        assert_eq!(code(0xffff, Kind::B16x2), None);
        assert_eq!(code(0xffff_ffff, Kind::B64), None);
    }

    #[test]
    fn bits_and_codes_are_inverses() {
        for kind in [Kind::B16, Kind::F16, Kind::B32, Kind::F16x2, Kind::B16x2, Kind::F64, Kind::Mask] {
            for operand in (0..512).map(|code| Operand::new(code, 1)) {
                let again = operand.inline_bits(kind).map(|bits| Operand::inline(bits, kind));
                assert!(again.is_none_or(|again| again == Some(operand)), "{operand:?} as {kind:?}");
            }
        }
    }
}
