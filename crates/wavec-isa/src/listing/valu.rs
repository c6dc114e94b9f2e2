//! The syntax of vector arithmetic.

use std::fmt::{self, Display};

use super::{Line, bracketed, operand::source};
use crate::layout::unused_op_sel_hi;
use crate::{Chip, Dpp, Features, Form, Format, Inst, Kind, Modifiers, OpFlags, Operand, Sdwa, Select};

pub(super) fn write(line: &mut Line, inst: &Inst) -> fmt::Result {
    let (info, modifiers) = (inst.op.info(), inst.modifiers());
    let is_dual = matches!(inst.form, Form::DualX | Form::DualY);
    let is_packed = info.format == Format::Vop3p && !info.flags.contains(OpFlags::MIXED);
    let chip = line.chip;

    // Exec goes unnamed, and so does the second result of a swap.
    let is_cmpx = info.flags.contains(OpFlags::WRITES_EXEC);
    let is_named = [!is_cmpx, is_cmpx || info.dst[1] == Kind::Mask];
    for slot in (0..2).filter(|&slot| is_named[slot] && !inst.dst[slot].is_none()) {
        let (result, kind) = (inst.dst[slot], info.dst[slot]);
        line.operand(format_args!("{}{}", source(chip, result, kind, 0), half(chip, inst, result, kind)))?;
    }
    for slot in (0..info.named_source_count()).filter(|&slot| !is_dual || info.src[slot] != Kind::Mask) {
        line.operand(signed_source(chip, inst, slot, if is_packed { Modifiers::default() } else { modifiers }))?;
    }

    selectors(line, inst, modifiers)?;
    if is_packed {
        line.field_if(modifiers.neg != 0, format_args!("neg_lo:{}", bit_list(modifiers.neg, info.source_count())))?;
        line.field_if(modifiers.abs != 0, format_args!("neg_hi:{}", bit_list(modifiers.abs, info.source_count())))?;
    }
    line.field_if(modifiers.clamp, "clamp")?;
    line.field_if(modifiers.omod != 0, ["", "mul:2", "mul:4", "div:2"][usize::from(modifiers.omod & 3)])?;
    line.field_if(info.format == Format::Vinterp, format_args!("wait_exp:{}", inst.literal))?;
    modifiers.sdwa.map_or(Ok(()), |parts| sdwa(line, inst, parts))?;
    modifiers.dpp.map_or(Ok(()), |pattern| dpp(line, pattern))
}

/// What tells the assembler which of the opcode's encodings is meant.
pub(super) fn suffix(chip: &Chip, inst: &Inst) -> &'static str {
    let (info, modifiers) = (inst.op.info(), inst.modifiers());
    let has_both = matches!(info.encoding(chip.generation), Format::Vop1 | Format::Vop2 | Format::Vopc)
        && !inst.op.has(OpFlags::SHORT_ONLY | OpFlags::CROSS_LANE);
    match (modifiers.dpp, inst.is_short_valu(chip.generation)) {
        _ if modifiers.sdwa.is_some() => "_sdwa",
        (Some(_), true) => "_dpp",
        (Some(_), false) => "_e64_dpp",
        (None, true) if has_both && info.dst[0] != Kind::None => "_e32",
        (None, false) if has_both => "_e64",
        (None, _) => "",
    }
}

fn sdwa(line: &mut Line, inst: &Inst, parts: Sdwa) -> fmt::Result {
    let name = |part: Select| ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"][part as usize & 7];
    let info = inst.op.info();
    let rest = if parts.preserve { "PRESERVE" } else { ["PAD", "SEXT"][usize::from(parts.dst.is_signed())] };
    line.field_if(info.format != Format::Vopc, format_args!("dst_sel:{} dst_unused:UNUSED_{rest}", name(parts.dst)))?;
    (0..info.source_count().min(2))
        .try_for_each(|slot| line.field(format_args!("src{slot}_sel:{}", name(parts.src[slot]))))
}

fn half(chip: &Chip, inst: &Inst, operand: Operand, kind: Kind) -> &'static str {
    match chip.supports(Features::TRUE16)
        && operand.is_vgpr()
        && kind.is_half()
        && inst.op.info().format != Format::Vop3p
    {
        true if operand.is_high_half() => ".h",
        true => ".l",
        false => "",
    }
}

fn signed_source(chip: &Chip, inst: &Inst, slot: usize, signs: Modifiers) -> impl Display {
    fmt::from_fn(move |f| {
        let (operand, info) = (inst.src[slot], inst.op.info());
        let (neg, abs) = (signs.neg >> slot & 1 != 0, signs.abs >> slot & 1 != 0);
        let (before, after) = match (neg, abs) {
            _ if signs.sdwa.is_some_and(|parts| slot < 2 && parts.src[slot].is_signed()) => ("sext(", ")"),
            (false, false) => ("", ""),
            (false, true) => ("|", "|"),
            (true, true) => ("-|", "|"),
            // A minus would be read as part of the number.
            (true, false) if operand.is_inline() || operand.is_literal() => ("neg(", ")"),
            (true, false) => ("-", ""),
        };
        // The assembler reads the constants of a mixed-precision source as f16.
        let kind = if info.flags.contains(OpFlags::MIXED) { Kind::F16 } else { info.src[slot] };
        match inst.is_fixed_literal(slot) {
            true => write!(f, "{:#x}", inst.literal),
            false => write!(
                f,
                "{before}{}{}{after}",
                source(chip, operand, kind, inst.literal),
                half(chip, inst, operand, kind)
            ),
        }
    })
}

fn bit_list(bits: u8, count: usize) -> impl Display {
    bracketed((0..count).map(move |index| bits >> index & 1))
}

fn selectors(line: &mut Line, inst: &Inst, modifiers: Modifiers) -> fmt::Result {
    let info = inst.op.info();
    let count = if inst.op.selects_lanes() { 2 } else { info.source_count() };
    // Only VGPRs have a suffix for their halves, and only from GFX11 on.
    let lacks_suffix = |one: &Operand| one.is_high_half() && !(one.is_vgpr() && line.chip.supports(Features::TRUE16));
    if inst.src.iter().chain(&inst.dst).any(lacks_suffix) {
        let operands = inst.src[..count].iter().chain(&inst.dst[..1]);
        return line.field(format_args!("op_sel:{}", bracketed(operands.map(|one| u8::from(one.is_high_half())))));
    }
    line.field_if(modifiers.op_sel != 0, format_args!("op_sel:{}", bit_list(modifiers.op_sel, count)))?;
    let usual = if info.flags.contains(OpFlags::MIXED) { 0 } else { 0b111 };
    let is_unusual = info.format == Format::Vop3p && modifiers.op_sel_hi | unused_op_sel_hi(info) != usual;
    line.field_if(is_unusual, format_args!("op_sel_hi:{}", bit_list(modifiers.op_sel_hi, count)))
}

fn dpp(line: &mut Line, pattern: Dpp) -> fmt::Result {
    match pattern {
        Dpp::Eight { lanes: [a, b, c], fetch_inactive } => {
            let lanes = u32::from_le_bytes([a, b, c, 0]);
            line.field(format_args!("dpp8:{}", bracketed((0..8).map(|lane| lanes >> (3 * lane) & 7))))?;
            line.field_if(fetch_inactive, "fi:1")
        }
        Dpp::Rows { control, enabled, bound_ctrl, fetch_inactive } => {
            let amount = control & 15;
            match control >> 4 {
                0..=0xf => {
                    line.field(format_args!("quad_perm:{}", bracketed((0..4).map(|lane| control >> (2 * lane) & 3))))
                }
                0x10 => line.field(format_args!("row_shl:{amount}")),
                0x11 => line.field(format_args!("row_shr:{amount}")),
                0x12 => line.field(format_args!("row_ror:{amount}")),
                0x13 => line.field(["wave_shl:1", "wave_rol:1", "wave_shr:1", "wave_ror:1"][usize::from(amount / 4)]),
                0x14 if amount == 2 => line.field("row_bcast:15"),
                0x14 if amount == 3 => line.field("row_bcast:31"),
                0x14 if amount == 0 => line.field("row_mirror"),
                0x14 if amount == 1 => line.field("row_half_mirror"),
                0x15 => line.field(format_args!("row_share:{amount}")),
                0x16 => line.field(format_args!("row_xmask:{amount}")),
                _ => line.field(format_args!("reserved:{control:#x}")),
            }?;
            line.field(format_args!("row_mask:{:#x} bank_mask:{:#x}", enabled >> 4, enabled & 15))?;
            line.field_if(bound_ctrl, "bound_ctrl:1")?;
            line.field_if(fetch_inactive, "fi:1")
        }
    }
}
