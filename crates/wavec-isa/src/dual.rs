//! The rules of VOPD, which issues two VALU operations of a wave32 at once.

use crate::layout::dual::{FIRST_Y_ONLY, number};
use crate::{Generation, Inst, Modifiers, Op, Operand};

/// What one half of a VOPD pair takes of the resources that both share.
#[derive(Clone, Copy, Default, Debug)]
pub struct DualHalf {
    /// A bit for each VGPR bank of each port: four for source 0, four for source 1, two for source 2, two
    /// for the result. One more stands for the Y slot.
    claims: u16,
    /// The codes of its scalar source and of its lane mask, plus one; 0 where it has none.
    scalars: [u16; 2],
    literal: Option<u32>,
}

const PORT_SHIFTS: [u16; 3] = [0, 4, 8];
const BANK_MASKS: [u16; 3] = [3, 3, 1];
const RESULT_SHIFT: u16 = 10;
const Y_SLOT: u16 = 1 << 12;

impl Op {
    /// Whether VOPD has this opcode.
    #[inline]
    pub const fn is_dual(self) -> bool {
        number(self).is_some()
    }

    /// Whether VOPD has this opcode for its X half too.
    #[inline]
    pub const fn is_dual_x(self) -> bool {
        matches!(number(self), Some(..FIRST_Y_ONLY))
    }
}

impl DualHalf {
    /// The needs of `inst`, if it can be half of a pair as it stands.
    #[inline]
    pub fn of(inst: &Inst) -> Option<Self> {
        let needs_y = number(inst.op)? >= FIRST_Y_ONLY;
        // The dot product reads an inline constant differently in a pair (Mesa, `aco_scheduler_ilp.cpp`).
        let would_change = inst.op == Op::v_dot2acc_f32_f16 && inst.src[0].is_inline();
        if would_change || inst.modifiers() != Modifiers::default() || !inst.is_short_valu(Generation::Gfx11) {
            return None;
        }
        let mut claims = 1 << (RESULT_SHIFT + (inst.dst[0].code() & 1)) | (u16::from(needs_y) * Y_SLOT);
        for port in 0..3 {
            let source = inst.src[port];
            claims |= u16::from(source.is_vgpr()) << (PORT_SHIFTS[port] + (source.code() & BANK_MASKS[port]));
        }
        let scalar =
            |source: Operand| if source.uses_constant_bus() && !source.is_literal() { source.code() + 1 } else { 0 };
        let literal = inst.has_literal().then_some(inst.literal);
        Some(Self { claims, scalars: [scalar(inst.src[0]), scalar(inst.src[2])], literal })
    }

    /// The needs after exchanging sources 0 and 1, if both are VGPRs.
    #[inline]
    pub fn exchanged(&self) -> Option<Self> {
        let (first, second) = (self.claims & 0xf, self.claims & 0xf0);
        (first != 0 && second != 0).then_some(Self { claims: self.claims & !0xff | first << 4 | second >> 4, ..*self })
    }

    /// Whether this half must be Y.
    #[inline]
    pub fn needs_y(&self) -> bool {
        self.claims & Y_SLOT != 0
    }

    /// Whether the two fit in one instruction. That neither needs the other's result is the caller's business.
    #[inline]
    pub fn fits(&self, other: &Self) -> bool {
        if self.claims & other.claims != 0 {
            return false;
        }
        let literals = match (self.literal, other.literal) {
            (Some(a), Some(b)) if a != b => return false,
            (a, b) => usize::from(a.or(b).is_some()),
        };
        // A mask that is implied is fetched apart from the same register named as a source.
        let distinct = |a: u16, b: u16| usize::from(a != 0) + usize::from(b != 0 && b != a);
        literals + distinct(self.scalars[0], other.scalars[0]) + distinct(self.scalars[1], other.scalars[1]) <= 2
    }
}
