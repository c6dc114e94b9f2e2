//! The operands of machine instructions.

use super::Class;
use wavec_isa as isa;

/// What [`Operand::id`] means.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum OperandKind {
    /// An empty slot, or an undefined value.
    None,
    /// A hardware operand that is not allocated: exec, null or an inline constant. The id is its code.
    Fixed,
    /// The id is the constant's bits. In a machine instruction, it is the literal.
    Constant,
    /// The id is the first temporary.
    Sgpr,
    /// The high half of an SGPR temporary.
    SgprHigh,
    Vgpr,
    /// The high half of a whole VGPR temporary.
    VgprHigh,
}

/// Temporaries, a hardware register or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Operand {
    pub id: u32,
    pub kind: OperandKind,
    /// In words.
    pub len: u8,
    /// Set by liveness. Bit n says that temporary `id + n` is not read again.
    pub dies: u16,
}

impl Operand {
    pub const NONE: Self = Self { id: 0, kind: OperandKind::None, len: 0, dies: 0 };

    #[inline]
    pub const fn constant(bits: u32) -> Self {
        Self { id: bits, kind: OperandKind::Constant, len: 1, dies: 0 }
    }

    #[inline]
    pub const fn fixed(register: isa::Operand) -> Self {
        Self { id: register.code() as u32, kind: OperandKind::Fixed, len: register.dwords(), dies: 0 }
    }

    #[inline]
    pub fn temps(class: Class, first: u32, len: u8) -> Self {
        Self { id: first, kind: if class.is_scalar() { OperandKind::Sgpr } else { OperandKind::Vgpr }, len, dies: 0 }
    }

    #[inline]
    pub fn is_temp(self) -> bool {
        self.kind as u8 >= OperandKind::Sgpr as u8
    }

    #[inline]
    pub fn is_sgpr(self) -> bool {
        matches!(self.kind, OperandKind::Sgpr | OperandKind::SgprHigh)
    }

    #[inline]
    pub fn is_vgpr(self) -> bool {
        matches!(self.kind, OperandKind::Vgpr | OperandKind::VgprHigh)
    }

    #[inline]
    pub fn is_high(self) -> bool {
        matches!(self.kind, OperandKind::SgprHigh | OperandKind::VgprHigh)
    }

    #[inline]
    pub fn is_none(self) -> bool {
        self.kind == OperandKind::None
    }

    #[inline]
    pub fn as_constant(self) -> Option<u32> {
        (self.kind == OperandKind::Constant).then_some(self.id)
    }

    /// The hardware operand of a `Fixed` one.
    #[inline]
    pub fn register(self) -> isa::Operand {
        isa::Operand::new(self.id as u16, self.len)
    }

    /// The numbers of its temporaries; none if it is not one.
    #[inline]
    pub fn ids(self) -> std::ops::Range<u32> {
        if self.is_temp() { self.id..self.id + u32::from(self.len) } else { 0..0 }
    }

    /// `len` words of a register tuple, from word `first`.
    #[inline]
    pub fn slice(self, first: u8, len: u8) -> Self {
        if self.is_none() { self } else { Self { id: self.id + u32::from(first), len, ..self } }
    }

    #[inline]
    pub fn word(self, index: u8) -> Self {
        self.slice(index, 1)
    }

    /// Half `index` of a word. The low half of a register is named as the register is.
    pub fn half(self, index: u32) -> Self {
        match (self.kind, index) {
            (OperandKind::Constant, _) => Self::constant(self.id >> (16 * index) & 0xffff),
            (OperandKind::Sgpr, 1) => Self { kind: OperandKind::SgprHigh, ..self },
            (OperandKind::Vgpr, 1) => Self { kind: OperandKind::VgprHigh, ..self },
            _ => self,
        }
    }

    /// The word of which this may be a half.
    pub fn whole(self) -> Self {
        match self.kind {
            OperandKind::SgprHigh => Self { kind: OperandKind::Sgpr, ..self },
            OperandKind::VgprHigh => Self { kind: OperandKind::Vgpr, ..self },
            _ => self,
        }
    }
}
