//! The syntax of scalar arithmetic and program control.

use std::fmt;

use super::{Line, operand::source};
use crate::{DEALLOC_VGPRS, Dependencies, Fields, Format, Generation, Inst, Op, OpFlags, WaitCounts};

pub(super) fn write(line: &mut Line, inst: &Inst) -> fmt::Result {
    let (info, immediate) = (inst.op.info(), inst.literal as u16);
    if info.format == Format::Sopp {
        return program_control(line, inst.op, immediate);
    }
    if inst.op == Op::s_setreg_b32 {
        line.operand(hardware_register(immediate))?;
    }
    if inst.op == Op::s_setreg_imm32_b32 {
        line.operand(hardware_register(if let Fields::HardwareRegister(bits) = inst.fields { bits } else { 0 }))?;
        return line.operand(format_args!("{:#x}", inst.literal));
    }
    if !inst.dst[0].is_none() {
        line.register(inst.dst[0])?;
    }
    for slot in 0..info.named_source_count() {
        match inst.is_fixed_literal(slot) {
            true => line.operand(format_args!("{:#x}", inst.literal))?,
            false => line.operand(source(line.chip, inst.src[slot], info.src[slot], inst.literal))?,
        }
    }
    match inst.op {
        Op::s_setreg_b32 => Ok(()),
        Op::s_getreg_b32 => line.operand(hardware_register(immediate)),
        op if info.format == Format::Sopk || op.has(OpFlags::MESSAGE) => line.operand(format_args!("{immediate:#x}")),
        _ => Ok(()),
    }
}

fn hardware_register(bits: u16) -> String {
    format!("hwreg({}, {}, {})", bits & 63, bits >> 6 & 31, (bits >> 11) + 1)
}

/// Immediates are spelled out where the assembler gives the same bits for the spelling.
fn program_control(line: &mut Line, op: Op, bits: u16) -> fmt::Result {
    let generation = line.chip.generation;
    let has_names = generation >= Generation::Gfx11;
    let (counts, dependencies) = (WaitCounts::from_immediate(generation, bits), Dependencies::from_immediate(bits));
    match op {
        Op::s_endpgm if bits == 0 => Ok(()),
        Op::s_sendmsg if has_names && bits == DEALLOC_VGPRS => line.field("sendmsg(MSG_DEALLOC_VGPRS)"),
        Op::s_waitcnt if counts.immediate(generation) == bits && counts != WaitCounts::NONE => {
            line.field_if(counts.vm != WaitCounts::NONE.vm, format_args!("vmcnt({})", counts.vm))?;
            line.field_if(counts.exp != WaitCounts::NONE.exp, format_args!("expcnt({})", counts.exp))?;
            line.field_if(counts.lgkm != WaitCounts::NONE.lgkm, format_args!("lgkmcnt({})", counts.lgkm))
        }
        Op::s_waitcnt_depctr if has_names && dependencies.wait().literal == bits.into() && !dependencies.is_empty() => {
            dependencies
                .iter_names()
                .try_for_each(|(name, _)| line.field(format_args!("depctr_{}(0)", name.to_lowercase())))
        }
        Op::s_delay_alu => match delay(bits) {
            Some(text) => line.field(text),
            None => line.field(format_args!("{bits:#x}")),
        },
        Op::s_waitcnt | Op::s_waitcnt_depctr | Op::s_clause => line.field(format_args!("{bits:#x}")),
        _ if op.has(OpFlags::BRANCH) => line.field(bits as i16),
        _ => line.field(bits),
    }
}

fn delay(bits: u16) -> Option<String> {
    const CAUSES: [&str; 12] = [
        "NO_DEP",
        "VALU_DEP_1",
        "VALU_DEP_2",
        "VALU_DEP_3",
        "VALU_DEP_4",
        "TRANS32_DEP_1",
        "TRANS32_DEP_2",
        "TRANS32_DEP_3",
        "FMA_ACCUM_CYCLE_1",
        "SALU_CYCLE_1",
        "SALU_CYCLE_2",
        "SALU_CYCLE_3",
    ];
    const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
    let bits = usize::from(bits);
    let (first, skip, second) = (CAUSES.get(bits & 15)?, SKIPS.get(bits >> 4 & 7)?, CAUSES.get(bits >> 7)?);
    Some(match bits >> 4 {
        0 => format!("instid0({first})"),
        _ => format!("instid0({first}) | instskip({skip}) | instid1({second})"),
    })
}
