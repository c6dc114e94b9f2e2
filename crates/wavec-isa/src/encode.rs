//! From instructions to words. This refuses only what the fields cannot hold; [`check`](crate::check) knows the rest.

use crate::layout::{self, REGISTER_BYTES, buffer, dpp, ds, dual, export, flat, ldsdir, long, mimg, salu, short, smem};
use crate::{Chip, Dpp, Format, Inst, Kind, Modifiers, Op, OpFlags, OpInfo, Operand, WaveSize};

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

/// Appends the words of `inst`. GFX11's encodings are the same in both wave sizes.
#[inline]
pub fn encode(chip: &Chip, _wave: WaveSize, inst: &Inst, words: &mut Vec<u32>) -> Result<(), EncodeError> {
    let info = inst.op.info();
    let refuse = |reason| Err(EncodeError { op: inst.op, reason });
    if !info.exists(chip.generation) {
        return refuse("the chip lacks this opcode");
    }
    let (encoding, (fields, extra)) = match info.format {
        Format::Vop1 | Format::Vop2 | Format::Vopc if inst.is_short_valu() => (info.format, short_valu(inst, info)),
        Format::Vop1 | Format::Vop2 if info.flags.contains(OpFlags::SHORT_ONLY) => {
            return refuse("the operands need a VOP3 form, which this opcode lacks");
        }
        Format::Vop1 | Format::Vop2 | Format::Vopc | Format::Vop3 => (Format::Vop3, long_valu(inst, info)),
        Format::Vop3p | Format::Vinterp => (info.format, long_valu(inst, info)),
        Format::Sop1 | Format::Sop2 | Format::Sopc | Format::Sopk | Format::Sopp => (info.format, scalar(inst, info)),
        _ if !inst.op.offset_range().contains(&inst.memory().offset) => return refuse("the offset is out of range"),
        Format::Mimg => match inst.encoded_address() {
            Some(address) => (Format::Mimg, image(inst, address)),
            None => return refuse("the address words from the fifth on are not adjacent"),
        },
        format if info.flags.contains(OpFlags::BARE) => (format, (0, None)),
        format => (format, (memory(inst, format), None)),
    };
    let header = layout::header(encoding);
    let bias = if encoding == Format::Vop3 { layout::vop3_bias(info.format) } else { 0 };
    push(
        words,
        u64::from(header.tag) | header.opcode.put(info.number(chip.generation) + bias) | fields,
        header.dwords,
        extra,
    );
    Ok(())
}

/// Appends the words of a VOPD pair.
#[inline]
pub fn encode_dual(_chip: &Chip, x: &Inst, y: &Inst, words: &mut Vec<u32>) -> Result<(), EncodeError> {
    let (Some(opcode_x @ ..dual::FIRST_Y_ONLY), Some(opcode_y)) = (dual::number(x.op), dual::number(y.op)) else {
        return Err(EncodeError { op: x.op, reason: "VOPD lacks this pair of opcodes" });
    };
    if (x.dst[0].code() ^ y.dst[0].code()) & 1 == 0 || !x.is_short_valu() || !y.is_short_valu() {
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
fn code_or_null(operand: Operand) -> u16 {
    if operand.is_none() { Operand::NULL.code() } else { operand.code() }
}

/// The operand in a field that holds results and sources alike.
#[inline]
fn either(result: Operand, source: Operand) -> Operand {
    if result.is_none() { source } else { result }
}

#[inline]
fn scalar(inst: &Inst, info: &OpInfo) -> Body {
    let (dst, first) = (salu::DST.put(inst.dst[0].code()), salu::SRC[0].put(inst.src[0].code()));
    let fields = match info.format {
        Format::Sopp => salu::IMMEDIATE.put(inst.literal),
        Format::Sopk => {
            salu::IMMEDIATE.put(inst.literal) | salu::DST.put(code_or_null(either(inst.dst[0], inst.src[0])))
        }
        Format::Sop1 if info.flags.contains(OpFlags::MESSAGE) => dst | salu::SRC[0].put(inst.literal),
        Format::Sop1 => dst | first,
        _ => dst | first | salu::SRC[1].put(inst.src[1].code()),
    };
    (fields, literal(inst))
}

#[inline]
fn short_valu(inst: &Inst, info: &OpInfo) -> Body {
    let code = |operand: Operand| operand.code() | (u16::from(operand.is_high_half()) * short::HIGH_HALF);
    let modifiers = inst.modifiers();
    let (first, extra) = match modifiers.dpp {
        None => (code(inst.src[0]), literal(inst)),
        Some(pattern) => dpp_word(pattern, code(inst.src[0]), modifiers),
    };
    let second = short::SRC1.put(code(inst.src[inst.second_short_source()]));
    let dst = short::DST.put(code(inst.dst[0]));
    let fields = match info.format {
        Format::Vop1 => dst,
        Format::Vopc => second,
        _ => dst | second,
    };
    (short::SRC0.put(first) | fields, extra)
}

#[inline]
fn long_valu(inst: &Inst, info: &OpInfo) -> Body {
    let modifiers = inst.modifiers();
    let (first, extra) = match modifiers.dpp {
        None => (inst.src[0].code(), literal(inst)),
        Some(pattern) => dpp_word(pattern, inst.src[0].code(), Modifiers::default()),
    };
    let third = if info.flags.contains(OpFlags::ACCUMULATES) { Operand::NONE } else { inst.src[2] };
    let shared = long::DST.put(inst.dst[0].code())
        | long::SRC[0].put(first)
        | long::SRC[1].put(inst.src[1].code())
        | long::SRC[2].put(third.code())
        | long::CLAMP.put(modifiers.clamp)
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
            long::OMOD.put(modifiers.omod) | long::MASK_DST.put(code_or_null(inst.dst[1]))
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

fn register_bytes(registers: [Operand; 4]) -> u64 {
    REGISTER_BYTES.iter().zip(registers).map(|(field, register)| field.put(register.code())).sum()
}

fn memory(inst: &Inst, format: Format) -> u64 {
    let (fields, [dst, _], [a, b, c, d, ..]) = (inst.memory(), inst.dst, inst.src);
    let offset = fields.offset as u32;
    match format {
        Format::Smem => {
            let registers = smem::DATA.put(dst.code()) | smem::BASE_PAIR.put(a.code() / 2);
            registers | smem::SOFFSET.put(code_or_null(b)) | smem::OFFSET.put(offset) | smem::CACHE.put(fields.cache)
        }
        Format::Ds => register_bytes([a, b, c, dst]) | ds::OFFSET.put(offset) | ds::GDS.put(fields.gds),
        Format::Mubuf | Format::Mtbuf => {
            buffer::DESCRIPTOR_QUAD.put(a.code() / 4)
                | buffer::ADDRESS.put(b.code())
                | buffer::SOFFSET.put(code_or_null(c))
                | buffer::DATA.put(either(dst, d).code())
                | buffer::OFFSET.put(offset)
                | buffer::CACHE.put(fields.cache)
                | buffer::OFFEN.put(fields.offen)
                | buffer::IDXEN.put(fields.idxen)
                | buffer::TFE.put(fields.tfe)
                | buffer::FORMAT.put(if format == Format::Mtbuf { fields.format } else { 0 })
        }
        Format::Ldsdir => {
            let fields = inst.parameter();
            let place = ldsdir::ATTRIBUTE.put(fields.attribute) | ldsdir::CHANNEL.put(fields.channel);
            place | ldsdir::DST.put(dst.code()) | ldsdir::WAIT_VDST.put(fields.wait_vdst)
        }
        Format::Exp => {
            let fields = inst.export();
            let enabled: u8 = (0..4).map(|channel| u8::from(!inst.src[channel].is_none()) << channel).sum();
            let switches = export::DONE.put(fields.done) | export::ROW.put(fields.row);
            register_bytes([a, b, c, d]) | export::ENABLED.put(enabled) | export::TARGET.put(fields.target) | switches
        }
        _ => {
            flat::ADDRESS.put(a.code())
                | flat::SCRATCH_HAS_ADDRESS.put(format == Format::Scratch && !a.is_none())
                | flat::SCALAR_ADDRESS.put(code_or_null(b))
                | flat::DATA.put(c.code())
                | flat::DST.put(dst.code())
                | flat::OFFSET.put(offset)
                | flat::CACHE.put(fields.cache)
        }
    }
}

fn image(inst: &Inst, [first, others @ ..]: [Operand; 5]) -> Body {
    let (fields, is_ray, is_scattered) = (inst.image(), inst.op.has(OpFlags::BVH), !others[0].is_none());
    let bits = buffer::DESCRIPTOR_QUAD.put(inst.src[0].code() / 4)
        | mimg::SAMPLER_QUAD.put(inst.src[1].code() / 4)
        | buffer::DATA.put(either(inst.dst[0], inst.src[2]).code())
        | buffer::ADDRESS.put(first.code())
        | buffer::CACHE.put(fields.cache)
        | buffer::TFE.put(fields.tfe)
        | mimg::NSA.put(is_scattered)
        | mimg::DIM.put(if is_ray { 0 } else { fields.dim as u8 })
        | mimg::DMASK.put(if is_ray { 0xf } else { fields.dmask })
        | mimg::UNORM.put(fields.unorm || is_ray)
        | mimg::R128.put(is_ray)
        | mimg::A16.put(fields.a16)
        | mimg::D16.put(fields.d16);
    (bits, is_scattered.then(|| (register_bytes(others) >> 32) as u32))
}
