//! VALUReadSGPR: once VALU has read an SGPR pair, later results in it must be waited for.
//!
//! Mesa lets SALU's results age and knows more instructions that wait by themselves. These are LLVM's stricter rules.

use wavec_isa::{Dependencies, Format, Inst, OpFlags, Operand};

use super::{Remedy, Step, Tracker, all_scalars, scalars};

/// All but null, M0 and exec.
const PRONE: u128 = (1 << Operand::NULL.code()) - 1;
const VCC: u128 = scalars(Operand::VCC_LO.with_dwords(2));

/// Both registers of each pair that has one in `set`.
#[inline]
fn whole_pairs(set: u128) -> u128 {
    const EVEN: u128 = u128::MAX / 3;
    let even = (set | set >> 1) & EVEN;
    even | even << 1
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ScalarReads {
    /// The pairs that VALU has ever read.
    read: u128,
    /// The registers among them with a result that nothing has waited for.
    by_salu: u128,
    by_valu: u128,
}

impl ScalarReads {
    /// No remedy makes hardware forget what the code before a jump has read.
    pub const ENTERED: Self = Self { read: PRONE, by_salu: 0, by_valu: 0 };

    /// The waits before an ALU instruction reads these registers.
    #[inline]
    fn settle(&mut self, read: u128) -> Dependencies {
        let mut wait = Dependencies::empty();
        if read & self.by_salu != 0 {
            (wait, self.by_salu) = (Dependencies::SA_SDST, 0);
        }
        for (counter, counted) in [(Dependencies::VA_VCC, VCC), (Dependencies::VA_SDST, !VCC)] {
            if read & self.by_valu & counted != 0 {
                wait |= counter;
                self.by_valu &= !counted;
            }
        }
        wait
    }

    /// VCC counts as one register.
    #[inline]
    fn results(&self, inst: &Inst) -> u128 {
        let written = all_scalars(&inst.dst) & self.read;
        written | if written & VCC == 0 { 0 } else { VCC }
    }
}

impl Tracker for ScalarReads {
    const WORST: Self = Self { read: PRONE, by_salu: PRONE, by_valu: PRONE };

    #[inline]
    fn step(&mut self, Step { inst, partner, .. }: Step) -> Remedy {
        let (info, mut wait) = (inst.op.info(), Dependencies::empty());
        match info.format {
            format if format.is_valu() => {
                let names_scalar = |inst: &Inst| inst.src[..4].iter().fold(false, |any, source| any | source.is_sgpr());
                if names_scalar(inst) || partner.is_some_and(names_scalar) {
                    let read = all_scalars(&inst.src[..4]) | partner.map_or(0, |other| all_scalars(&other.src[..3]));
                    wait = self.settle(read);
                    self.read |= whole_pairs(read) & PRONE;
                }
                if !inst.dst[0].is_vgpr() || !inst.dst[1].is_none() {
                    self.by_valu |= self.results(inst);
                }
            }
            _ if info.flags.contains(OpFlags::JUMP) => wait = self.settle(PRONE),
            format if format.is_salu() => {
                // SALU waits by itself for VALU's results.
                let read = all_scalars(&inst.src[..3]);
                self.by_valu &= !(read | if read & VCC == 0 { 0 } else { VCC });
                wait = self.settle(read);
                self.by_salu |= self.results(inst);
            }
            Format::Smem | Format::Mubuf | Format::Mtbuf | Format::Mimg => (self.by_salu, self.by_valu) = (0, 0),
            _ => {}
        }
        Remedy { wait, ..Remedy::default() }
    }

    fn joined(&self, other: &Self) -> Self {
        Self {
            read: self.read | other.read,
            by_salu: self.by_salu | other.by_salu,
            by_valu: self.by_valu | other.by_valu,
        }
    }
}
