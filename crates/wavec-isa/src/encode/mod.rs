//! From instructions to words. This refuses only what the fields cannot hold; [`check`](crate::check) knows the rest.

mod memory;

use crate::layout::{self, dpp, dual, long, salu, sdwa, short, vintrp};
use crate::{
    Chip, Dpp, Fields, Format, Generation, Inst, Kind, Modifiers, Op, OpFlags, OpInfo, Operand, Sdwa, WaveSize,
};

/// Why an instruction has no encoding, or none that hardware accepts.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
#[error("{op}: {reason}")]
pub struct EncodeError {
    /// The instruction's opcode.
    pub op: Op,
    /// The rule that it breaks.
    pub reason: &'static str,
}

/// The bits of an instruction's fields, and the word that follows its fixed part.
type Body = (u64, Option<u32>);

/// Appends the words of `inst`. Encodings are the same in both wave sizes.
#[inline]
pub fn encode(chip: &Chip, _wave: WaveSize, inst: &Inst, words: &mut Vec<u32>) -> Result<(), EncodeError> {
    let (info, generation) = (inst.op.info(), chip.generation);
    let refuse = |reason| Err(EncodeError { op: inst.op, reason });
    if !info.exists(generation) {
        return refuse("the chip lacks this opcode");
    }
    let translated;
    let inst = if generation < Generation::Gfx11 {
        translated = inst.with_m0_and_null_exchanged();
        &translated
    } else {
        inst
    };
    let own = info.encoding(generation);
    let (encoding, (fields, extra)) = match own {
        Format::Vop1 | Format::Vop2 | Format::Vopc if inst.is_short_valu(generation) => (own, short_valu(inst, own)),
        Format::Vop1 | Format::Vop2 | Format::Vopc if let Some(parts) = inst.modifiers().sdwa => {
            (own, sub_dword(inst, own, parts))
        }
        Format::Vop1 | Format::Vop2 if info.flags.contains(OpFlags::SHORT_ONLY) => {
            return refuse("the operands need a VOP3 form, which this opcode lacks");
        }
        Format::Vop3 | Format::Vintrp if info.format == Format::Vintrp => (own, (interpolation(inst, own), None)),
        Format::Vop3 | Format::Vop3p | Format::Vop1 | Format::Vop2 | Format::Vopc
            if generation < Generation::Gfx10 && inst.has_literal() =>
        {
            return refuse("the chip has no literals in VOP3");
        }
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 => (Format::Vop3, long_valu(generation, inst, info)),
        Format::Vop3p | Format::Vinterp => (own, long_valu(generation, inst, info)),
        Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp => {
            (own, scalar(generation, inst, info))
        }
        _ => return memory::encode(chip, inst, words).or_else(refuse),
    };
    let header = layout::header(generation, encoding);
    let bias = if encoding == Format::Vop3 { layout::vop3_bias(generation, own) } else { 0 };
    let head = u64::from(header.tag) | header.opcode.put(info.number(generation) + bias);
    push(words, head | fields, header.dwords, extra);
    Ok(())
}

impl Inst {
    /// Translates between [`Operand`]'s codes and those before GFX11, either way.
    #[inline]
    pub(crate) fn with_m0_and_null_exchanged(&self) -> Self {
        let exchange = Operand::with_m0_and_null_exchanged;
        Self { dst: self.dst.map(exchange), src: self.src.map(exchange), ..*self }
    }
}

/// Appends the words of a VOPD pair.
#[inline]
pub fn encode_dual(chip: &Chip, x: &Inst, y: &Inst, words: &mut Vec<u32>) -> Result<(), EncodeError> {
    let (Some(opcode_x @ ..dual::FIRST_Y_ONLY), Some(opcode_y)) = (dual::number(x.op), dual::number(y.op)) else {
        return Err(EncodeError { op: x.op, reason: "VOPD lacks this pair of opcodes" });
    };
    if (x.dst[0].code() ^ y.dst[0].code()) & 1 == 0
        || !x.is_short_valu(chip.generation)
        || !y.is_short_valu(chip.generation)
    {
        return Err(EncodeError { op: x.op, reason: "VOPD cannot hold these operands" });
    }
    let sources = |half: &Inst| {
        short::SRC0.put(half.src[0].code()) | short::SRC1.put(half.src[half.second_short_source()].code())
    };
    let opcodes = u64::from(dual::HEADER.tag) | dual::HEADER.opcode.put(opcode_x) | dual::OPCODE_Y.put(opcode_y);
    let results = dual::DST_X.put(x.dst[0].code()) | dual::DST_Y.put(y.dst[0].code() >> 1);
    push(words, opcodes | results | sources(x) | sources(y) << 32, 2, literal(x).or(literal(y)));
    Ok(())
}

#[inline]
fn push(words: &mut Vec<u32>, bits: u64, dwords: usize, extra: Option<u32>) {
    // Lengths vary too much to predict, so write the most and take the rest back.
    let (length, tail) = (words.len() + dwords + usize::from(extra.is_some()), extra.unwrap_or(0));
    words.extend_from_slice(&[bits as u32, if dwords == 2 { (bits >> 32) as u32 } else { tail }, tail]);
    words.truncate(length);
}

#[inline]
fn literal(inst: &Inst) -> Option<u32> {
    inst.has_literal().then_some(inst.literal)
}

#[inline]
fn code_or_null(generation: Generation, operand: Operand) -> u16 {
    if operand.is_none() { Operand::NULL.code() + u16::from(generation < Generation::Gfx11) } else { operand.code() }
}

/// The operand in a field that holds results and sources alike.
#[inline]
fn either(result: Operand, source: Operand) -> Operand {
    if result.is_none() { source } else { result }
}

#[inline]
fn scalar(generation: Generation, inst: &Inst, info: &OpInfo) -> Body {
    let (dst, first) = (salu::DST.put(inst.dst[0].code()), salu::SRC[0].put(inst.src[0].code()));
    let fields = match info.format {
        Format::Sopp => salu::IMMEDIATE.put(inst.literal),
        Format::Sopk if let Fields::HardwareRegister(register) = inst.fields => salu::IMMEDIATE.put(register),
        Format::Sopk if inst.has_literal() => 0,
        Format::Sopk => {
            salu::IMMEDIATE.put(inst.literal)
                | salu::DST.put(code_or_null(generation, either(inst.dst[0], inst.src[0])))
        }
        Format::Sop1 if info.flags.contains(OpFlags::MESSAGE) => dst | salu::SRC[0].put(inst.literal),
        Format::Sop1 => dst | first,
        _ => dst | first | salu::SRC[1].put(inst.src[inst.second_short_source()].code()),
    };
    (fields, literal(inst))
}

#[inline]
fn short_valu(inst: &Inst, format: Format) -> Body {
    let code = |operand: Operand| operand.code() | (u16::from(operand.is_high_half()) * short::HIGH_HALF);
    let modifiers = inst.modifiers();
    let (first, extra) = match modifiers.dpp {
        None => (code(inst.src[0]), literal(inst)),
        Some(pattern) => dpp_word(pattern, code(inst.src[0]), modifiers),
    };
    let second = short::SRC1.put(code(inst.src[inst.second_short_source()]));
    let dst = short::DST.put(code(inst.dst[0]));
    let fields = match format {
        Format::Vop1 => dst,
        Format::Vopc => second,
        _ => dst | second,
    };
    (short::SRC0.put(first) | fields, extra)
}

#[inline]
fn long_valu(generation: Generation, inst: &Inst, info: &OpInfo) -> Body {
    let modifiers = inst.modifiers();
    let (first, extra) = match modifiers.dpp {
        None => (inst.src[0].code(), literal(inst)),
        Some(pattern) => dpp_word(pattern, inst.src[0].code(), Modifiers::default()),
    };
    let third = if info.flags.contains(OpFlags::ACCUMULATES) { Operand::NONE } else { inst.src[2] };
    let dst = if info.format == Format::Vopc { either(inst.dst[1], inst.dst[0]) } else { inst.dst[0] };
    let shared = long::DST.put(dst.code())
        | long::SRC[0].put(first)
        | long::SRC[1].put(inst.src[1].code())
        | long::SRC[2].put(third.code())
        | long::clamp(generation).put(modifiers.clamp)
        | long::NEG.put(modifiers.neg);
    let half = |operand: Operand, index: u8| u8::from(operand.is_high_half()) << index;
    let halves = half(inst.src[0], 0) | half(inst.src[1], 1) | half(third, 2) | half(inst.dst[0], 3);
    let own = match info.format {
        Format::Vop3p => {
            let high = modifiers.op_sel_hi | layout::unused_op_sel_hi(info);
            let selectors = long::OP_SEL_HI_01.put(high) | long::OP_SEL_HI_2.put(high >> 2);
            selectors | long::PACKED_OP_SEL.put(modifiers.op_sel) | long::ABS.put(modifiers.abs)
        }
        Format::Vinterp => long::OP_SEL.put(halves) | long::WAIT_EXP.put(inst.literal),
        _ if info.dst[1] == Kind::Mask => {
            long::OMOD.put(modifiers.omod) | long::MASK_DST.put(code_or_null(generation, inst.dst[1]))
        }
        _ => {
            long::OMOD.put(modifiers.omod) | long::OP_SEL.put(halves | modifiers.op_sel) | long::ABS.put(modifiers.abs)
        }
    };
    (shared | own, extra)
}

/// The code that stands in for source 0, and the extra word.
fn dpp_word(pattern: Dpp, source: u16, signs: Modifiers) -> (u16, Option<u32>) {
    let (code, fields) = match pattern {
        Dpp::Rows { control, enabled, bound_ctrl, fetch_inactive } => {
            let sign = |index: usize| dpp::NEG[index].put(signs.neg >> index) | dpp::ABS[index].put(signs.abs >> index);
            let switches = dpp::BOUND_CTRL.put(bound_ctrl) | dpp::FETCH_INACTIVE.put(fetch_inactive);
            (dpp::ROWS, dpp::CONTROL.put(control) | dpp::ENABLED.put(enabled) | switches | sign(0) | sign(1))
        }
        Dpp::Eight { lanes: [a, b, c], fetch_inactive } => {
            let code = if fetch_inactive { dpp::EIGHT_FETCH_INACTIVE } else { dpp::EIGHT };
            (code, dpp::LANES.put(u32::from_le_bytes([a, b, c, 0])))
        }
    };
    (code, Some((fields | dpp::SRC0.put(source)) as u32))
}

fn sub_dword(inst: &Inst, format: Format, parts: Sdwa) -> Body {
    let modifiers = inst.modifiers();
    let source = |slot: usize| {
        sdwa::SELECT[slot].put(parts.src[slot] as u8)
            | sdwa::NEG[slot].put(modifiers.neg >> slot)
            | sdwa::ABS[slot].put(modifiers.abs >> slot)
            | sdwa::IS_SCALAR[slot].put(!inst.src[slot].is_vgpr())
    };
    let mut word = sdwa::SRC0.put(inst.src[0].code()) | source(0) | sdwa::CLAMP.put(modifiers.clamp);
    let mut fields = short::SRC0.put(sdwa::CODE);
    if format != Format::Vop1 {
        word |= source(1);
        fields |= short::SRC1.put(inst.src[1].code());
    }
    if format != Format::Vopc {
        word |=
            sdwa::DST_SELECT.put(parts.dst as u8) | sdwa::PRESERVE.put(parts.preserve) | sdwa::OMOD.put(modifiers.omod);
        fields |= short::DST.put(inst.dst[0].code());
    } else if !inst.named_mask().is_none() && inst.named_mask().code() != Operand::VCC_LO.code() {
        word |= sdwa::MASK_DST.put(inst.named_mask().code()) | sdwa::HAS_MASK_DST.put(true);
    }
    (fields, Some(word as u32))
}

fn interpolation(inst: &Inst, encoding: Format) -> u64 {
    let (fields, dst) = (inst.parameter(), inst.dst[0]);
    if encoding == Format::Vintrp {
        let source = if inst.src[0].is_none() { inst.literal } else { inst.src[0].code().into() };
        let place = vintrp::ATTRIBUTE.put(fields.attribute) | vintrp::CHANNEL.put(fields.channel);
        return place | vintrp::SRC.put(source) | vintrp::DST.put(dst.code());
    }
    vintrp::LONG_ATTRIBUTE.put(fields.attribute)
        | vintrp::LONG_CHANNEL.put(fields.channel)
        | vintrp::LONG_HIGH.put(fields.high)
        | long::SRC[1].put(inst.src[0].code())
        | long::SRC[2].put(inst.src[1].code())
        | long::OP_SEL.put(u8::from(dst.is_high_half()) << 3)
        | long::DST.put(dst.code())
}
