//! GCN's hazards, which end after a number of slots. Any instruction fills a slot, and so does a wait.

use wavec_isa::{Errata, Format, Inst, Op, OpFlags, Operand};

use super::{Remedy, Step, Tracker, all_scalars, all_vgprs, scalar_results, scalars, vgprs};
use crate::machine::waits::{Wait, is_fence};
use crate::machine::{EXEC, stored_data};

/// The chips with these have the rest of the family too, as far as their errata say.
pub(super) const ERRATA: Errata = Errata::SGPR_TO_VMEM.union(Errata::LANE_SELECT);

/// The slots that must lie between the two instructions of each hazard.
const SGPR_TO_VMEM: u8 = 5;
const EXEC_TO_DPP: u8 = 5;
const SGPR_TO_SMEM: u8 = 4;
const LANE_SELECT: u8 = 4;
const VGPR_TO_DPP: u8 = 2;
const HARDWARE_REGISTER: u8 = 2;
const LONGEST: u8 = 5;

/// Among the scalar registers, the code that GCN leaves unused stands for SALU's setting of a hardware register and for
/// an interpolation in VALU.
const SPECIAL: u128 = scalars(Operand::NULL);

/// What the instruction in one slot wrote.
#[derive(Clone, Copy, Default, PartialEq)]
struct Slot {
    by_valu: u128,
    by_salu: u128,
    vgprs: u64,
    /// VGPRs that it stores, and has not read yet.
    stored: u64,
}

const RING: usize = 8;

/// The last slots, in a ring.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Slots {
    ring: [Slot; RING],
    newest: u8,
}

impl Slots {
    /// The slot that has `age` others after it.
    #[inline]
    fn slot(&self, age: u8) -> &Slot {
        &self.ring[usize::from(self.newest.wrapping_add(age)) % RING]
    }

    #[inline]
    fn push(&mut self, slot: Slot) {
        self.newest = self.newest.wrapping_sub(1);
        self.ring[usize::from(self.newest) % RING] = slot;
    }

    fn skip(&mut self, slots: u8) {
        (0..slots).for_each(|_| self.push(Slot::default()));
    }

    /// How many more slots it takes until `slots` have followed the last trigger.
    #[inline]
    fn lacking(&self, slots: u8, is_trigger: impl Fn(&Slot) -> bool) -> u8 {
        (0..slots).find(|&age| is_trigger(self.slot(age))).map_or(0, |age| slots - age)
    }

    #[inline]
    fn after_valu(&self, slots: u8, read: u128) -> u8 {
        self.lacking(slots, |slot| slot.by_valu & read != 0)
    }

    #[inline]
    fn after_salu(&self, slots: u8, read: u128) -> u8 {
        self.lacking(slots, |slot| slot.by_salu & read != 0)
    }

    #[inline]
    fn before_valu(&self, inst: &Inst, written: u64, errata: Errata) -> u8 {
        let mut slots = u8::from(self.slot(0).stored & written != 0);
        if inst.modifiers().dpp.is_some() {
            // Hardware may care only for the source that is permuted, but LLVM counts the others and the old result.
            let read = all_vgprs(&inst.src[..3]) | written;
            slots = slots.max(self.lacking(VGPR_TO_DPP, |slot| slot.vgprs & read != 0));
            slots = slots.max(self.after_valu(EXEC_TO_DPP, scalars(EXEC)));
        } else if inst.op.has(OpFlags::CROSS_LANE) {
            slots = slots.max(self.after_valu(LANE_SELECT, scalars(inst.src[1])));
            if errata.contains(Errata::INTERPOLATION_TO_LANE_READ) && self.slot(0).vgprs & vgprs(inst.src[0]) != 0 {
                slots = slots.max(self.after_valu(1, SPECIAL));
            }
        }
        slots.max(self.before_use_of_m0(inst, errata))
    }

    #[inline]
    fn before_use_of_m0(&self, inst: &Inst, errata: Errata) -> u8 {
        let is_prone = || inst.op.has(OpFlags::MESSAGE) || errata.contains(Errata::M0_TO_LDS);
        if inst.op.has(OpFlags::READS_M0) && is_prone() { self.after_salu(1, scalars(Operand::M0)) } else { 0 }
    }

    fn before_scalar_load(&self, inst: &Inst) -> u8 {
        let (read, is_buffer) = (all_scalars(&inst.src[..2]), inst.src[0].dwords() > 2);
        self.after_valu(SGPR_TO_SMEM, read).max(if is_buffer { self.after_salu(SGPR_TO_SMEM, read) } else { 0 })
    }

    /// The jump itself fills a slot, which is all that the shortest hazards need.
    fn before_jump(&self, errata: Errata) -> u8 {
        let descriptors = if errata.contains(Errata::SGPR_TO_SMEM) { !SPECIAL } else { 0 };
        let lacking = [
            self.after_valu(LONGEST, !SPECIAL),
            self.after_salu(SGPR_TO_SMEM, descriptors),
            self.after_salu(HARDWARE_REGISTER, SPECIAL),
            self.lacking(VGPR_TO_DPP, |slot| slot.vgprs != 0 && errata.contains(Errata::DPP_SOURCE)),
        ];
        lacking.into_iter().fold(1, u8::max) - 1
    }
}

/// The data of a store that reads it a slot late.
#[inline]
fn wide_data(inst: &Inst, format: Format) -> u64 {
    let is_late = match format {
        Format::Mubuf | Format::Mtbuf => !inst.src[2].is_sgpr(),
        // Images are prone to this only with the short descriptors that we never use.
        format => format != Format::Mimg,
    };
    let data = stored_data(inst);
    if is_late && data.dwords() > 2 { vgprs(data) } else { 0 }
}

impl Tracker for Slots {
    const WORST: Self = {
        let slot = Slot { by_valu: u128::MAX, by_salu: u128::MAX, vgprs: u64::MAX, stored: u64::MAX };
        Self { ring: [slot; RING], newest: 0 }
    };

    #[inline]
    fn step(&mut self, Step { inst, wait, errata, .. }: Step) -> Remedy {
        // A fence may vanish, or share a word with the next wait.
        if is_fence(inst) {
            return Remedy::default();
        }
        self.skip((*wait != Wait::NONE).into());
        let mut slot = Slot { vgprs: all_vgprs(&inst.dst), ..Slot::default() };
        let slots = match inst.op.info().format {
            format if format.is_valu() => {
                slot.by_valu = scalar_results(inst) | if format == Format::Vintrp { SPECIAL } else { 0 };
                self.before_valu(inst, slot.vgprs, errata)
            }
            format if format.is_vmem() => {
                slot.stored = wide_data(inst, format);
                self.after_valu(SGPR_TO_VMEM, all_scalars(&inst.src[..3]) | scalars(EXEC))
            }
            Format::Smem if errata.contains(Errata::SGPR_TO_SMEM) => self.before_scalar_load(inst),
            Format::Smem | Format::Exp => 0,
            _ => {
                slot.by_salu = scalar_results(inst);
                match inst.op {
                    Op::s_setpc_b64 => self.before_jump(errata),
                    Op::s_getreg_b32 | Op::s_setreg_b32 | Op::s_setreg_imm32_b32 => {
                        slot.by_salu |= if inst.op == Op::s_getreg_b32 { 0 } else { SPECIAL };
                        self.after_salu(HARDWARE_REGISTER, SPECIAL)
                    }
                    _ => self.before_use_of_m0(inst, errata),
                }
            }
        };
        self.skip(slots);
        self.push(slot);
        Remedy { slots, ..Remedy::default() }
    }

    fn joined(&self, other: &Self) -> Self {
        let mut joined = Self::default();
        for age in 0..LONGEST {
            let (a, b) = (self.slot(age), other.slot(age));
            joined.ring[usize::from(age)] = Slot {
                by_valu: a.by_valu | b.by_valu,
                by_salu: a.by_salu | b.by_salu,
                vgprs: a.vgprs | b.vgprs,
                stored: a.stored | b.stored,
            };
        }
        joined
    }
}
