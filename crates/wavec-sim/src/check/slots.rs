//! The hazards of GCN, each of which is closed by some number of issue slots.

use super::{EXEC, M0, slots};
use crate::Hazard;
use crate::code::Step;
use crate::registers::Registers;
use std::collections::VecDeque;
use wavec_isa::{Errata, Format, Op, OpFlags, Operand};

/// No hazard needs more slots.
const LONGEST: u64 = 5;

/// What an instruction leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    ValuWrite,
    SaluWrite,
    Interpolation,
    /// The registers are its data.
    WideStore,
}

#[derive(Default)]
pub(super) struct Slots {
    now: u64,
    /// Each with its registers and the slot that followed it, oldest first.
    open: VecDeque<(Cause, Registers, u64)>,
    /// The first slot in which a hardware register may be used again.
    settled: u64,
}

impl Slots {
    pub fn admit(&mut self, step: &Step, errata: Errata) -> Result<(), Hazard> {
        if !self.open.is_empty() {
            self.check(step, errata)?;
        }
        let (inst, writes) = (&step.inst, step.profile.writes);
        let sets_register = matches!(inst.op, Op::s_setreg_b32 | Op::s_setreg_imm32_b32);
        if (sets_register || inst.op == Op::s_getreg_b32) && self.now < self.settled {
            return Err(Hazard::HardwareRegister);
        }
        self.now += slots(step);
        if sets_register {
            self.settled = self.now + 2;
        }
        // Only the last write of a register counts.
        self.open.retain_mut(|(_, registers, since)| {
            *registers = registers.without(writes);
            self.now - *since < LONGEST
        });
        let (cause, registers) = match inst.op.info().format {
            Format::Vintrp => (Cause::Interpolation, writes),
            format if format.is_valu() => (Cause::ValuWrite, writes),
            format if format.is_salu() => (Cause::SaluWrite, writes),
            Format::Mubuf | Format::Mtbuf if inst.src[3].dwords() > 2 && !inst.src[2].is_sgpr() => {
                (Cause::WideStore, Registers::of([inst.src[3]]))
            }
            Format::Flat | Format::Global | Format::Scratch if inst.src[2].dwords() > 2 => {
                (Cause::WideStore, Registers::of([inst.src[2]]))
            }
            _ => return Ok(()),
        };
        self.open.push_back((cause, registers, self.now));
        Ok(())
    }

    fn check(&self, step: &Step, errata: Errata) -> Result<(), Hazard> {
        let (inst, format, profile) = (&step.inst, step.inst.op.info().format, &step.profile);
        let source = |index: usize| Registers::of([inst.src[index]]);
        let scalars = |set: u128| Registers::of_scalars(set);
        let apart = |erratum, cause, registers: Registers, slots, hazard| {
            let is_near = |&(earlier, open, since): &(Cause, Registers, u64)| {
                earlier == cause && self.now - since < slots && open.meets(registers)
            };
            if errata.contains(erratum) && self.open.iter().any(is_near) { Err(hazard) } else { Ok(()) }
        };
        if format.is_vmem() {
            apart(Errata::SGPR_TO_VMEM, Cause::ValuWrite, scalars(profile.reads.scalars()), 5, Hazard::SgprToVmem)?;
        }
        if format == Format::Smem {
            apart(Errata::SGPR_TO_SMEM, Cause::ValuWrite, profile.reads, 4, Hazard::SgprToSmem)?;
            if inst.src[0].dwords() == 4 {
                apart(Errata::SGPR_TO_SMEM, Cause::SaluWrite, source(0), 4, Hazard::SgprToSmem)?;
            }
        }
        if inst.op.has(OpFlags::READS_M0) && !matches!(inst.op, Op::v_movreld_b32 | Op::v_movrels_b32) {
            let erratum = if inst.op == Op::s_sendmsg { Errata::M0_TO_MESSAGE } else { Errata::M0_TO_LDS };
            apart(erratum, Cause::SaluWrite, scalars(M0), 1, Hazard::FreshM0)?;
        }
        if !format.is_valu() {
            return Ok(());
        }
        apart(Errata::WIDE_STORE_DATA, Cause::WideStore, profile.writes, 1, Hazard::WideStoreData)?;
        if inst.modifiers().dpp.is_some() {
            apart(Errata::DPP_SOURCE, Cause::ValuWrite, source(0), 2, Hazard::DppSource)?;
            apart(Errata::DPP_SOURCE, Cause::ValuWrite, scalars(EXEC), 5, Hazard::DppExec)?;
        }
        if matches!(inst.op, Op::v_readlane_b32 | Op::v_writelane_b32) {
            apart(Errata::LANE_SELECT, Cause::ValuWrite, source(1), 4, Hazard::LaneSelect)?;
        }
        match inst.op {
            Op::v_readlane_b32 | Op::v_readfirstlane_b32 => apart(
                Errata::INTERPOLATION_TO_LANE_READ,
                Cause::Interpolation,
                source(0),
                1,
                Hazard::InterpolationToLaneRead,
            ),
            Op::v_div_fmas_f32 | Op::v_div_fmas_f64 => {
                let vcc = Registers::of([Operand::VCC_LO.with_dwords(2)]);
                apart(Errata::VCC_TO_DIVIDE, Cause::ValuWrite, vcc, 4, Hazard::VccToDivide)
            }
            _ => Ok(()),
        }
    }
}
