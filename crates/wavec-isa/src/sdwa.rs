//! Sub-dword addressing: VOP1, VOP2 and VOPC on bytes and halves of registers.

use crate::{Inst, Modifiers, Operand};

/// The parts of its operands that an instruction works on. The operands themselves name whole registers.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Sdwa {
    /// What sources 0 and 1 read. Only integers can be signed.
    pub src: [Select; 2],
    /// Where the low bits of the result go. The bits below are zeroed, and those above too unless this is signed.
    pub dst: Select,
    /// The rest of the result's register stays as it was instead.
    pub preserve: bool,
}

/// A part of a register, extended with zeros or with its sign. The discriminants are the encoding's.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[expect(missing_docs, reason = "the names are the parts")]
pub enum Select {
    Byte0,
    Byte1,
    Byte2,
    Byte3,
    Word0,
    Word1,
    #[default]
    Dword,
    SignedByte0 = 8,
    SignedByte1,
    SignedByte2,
    SignedByte3,
    SignedWord0,
    SignedWord1,
}

impl Select {
    /// The part that starts at bit `offset` and is `bits` wide, if there is one.
    pub const fn new(offset: u32, bits: u32, is_signed: bool) -> Option<Self> {
        let part = match (bits, offset) {
            (8, 0 | 8 | 16 | 24) => offset / 8,
            (16, 0 | 16) => 4 + offset / 16,
            (32, 0) => 6,
            _ => return None,
        };
        Some(Self::from_code(part | (is_signed as u32) << 3))
    }

    pub(crate) const fn from_code(code: u32) -> Self {
        use Select::*;
        let parts = match code & 8 {
            0 => [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword, Dword],
            _ => [SignedByte0, SignedByte1, SignedByte2, SignedByte3, SignedWord0, SignedWord1, Dword, Dword],
        };
        parts[code as usize & 7]
    }

    /// The first bit.
    pub const fn offset(self) -> u32 {
        [0, 8, 16, 24, 0, 16, 0][self as usize & 7]
    }

    /// The width.
    pub const fn bits(self) -> u32 {
        [8, 8, 8, 8, 16, 16, 32][self as usize & 7]
    }

    /// Whether it is extended with its sign.
    pub const fn is_signed(self) -> bool {
        self as u8 & 8 != 0
    }
}

impl Inst {
    /// The SDWA instruction that reads the same [high halves](Operand::high_half), and writes only the half that a
    /// 16-bit result names.
    pub fn with_halves_as_sdwa(mut self) -> Self {
        let info = self.op.info();
        let take = |operand: &mut Operand, is_half: bool| {
            let select = if operand.is_high_half() { Select::Word1 } else { Select::Word0 };
            *operand = operand.with_dwords(operand.dwords());
            if is_half { select } else { Select::Dword }
        };
        let src = [0, 1].map(|slot| take(&mut self.src[slot], info.src[slot].is_half()));
        let preserve = info.dst[0].is_half();
        let sdwa = Some(Sdwa { src, dst: take(&mut self.dst[0], preserve), preserve });
        self.set_modifiers(Modifiers { sdwa, ..self.modifiers() });
        self
    }
}
