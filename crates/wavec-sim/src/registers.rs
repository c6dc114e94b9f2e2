//! Sets of registers.

use crate::bits::ones;
use std::ops::{BitAnd, BitOr};
use wavec_isa::Operand;

/// A bit for each of the 512 operand codes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Registers([u64; 8]);

impl Registers {
    /// The registers that the operands span; constants span none.
    pub fn of(operands: impl IntoIterator<Item = Operand>) -> Self {
        let mut set = Self::default();
        for operand in operands.into_iter().filter(|operand| operand.is_sgpr() || operand.is_vgpr()) {
            for code in (usize::from(operand.code())..512).take(operand.dwords().into()) {
                set.0[code / 64] |= 1 << (code % 64);
            }
        }
        set
    }

    /// The inverse of [`Self::scalars`].
    pub fn of_scalars(set: u128) -> Self {
        Self([set as u64, (set >> 64) as u64, 0, 0, 0, 0, 0, 0])
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// The scalar registers, by operand code.
    #[inline]
    pub fn scalars(self) -> u128 {
        u128::from(self.0[0]) | u128::from(self.0[1]) << 64
    }

    #[inline]
    pub fn vectors(mut self) -> Self {
        self.0[..4].fill(0);
        self
    }

    /// The name of the first register, as a listing has it.
    pub fn first_name(self) -> String {
        let codes = self.0.into_iter().enumerate().flat_map(|(word, bits)| ones(bits).map(move |bit| 64 * word + bit));
        match codes.min().unwrap_or_default() {
            106 => "vcc_lo".into(),
            107 => "vcc_hi".into(),
            126 | 127 => "exec".into(),
            code @ 256.. => format!("v{}", code - 256),
            code => format!("s{code}"),
        }
    }
}

impl BitAnd for Registers {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Registers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}
