//! The fields of memory instructions and exports.

use super::either;
use crate::layout::memory::{DS_OFFSET, Layout, NO_ADDRESSES, REGISTER_BYTES, export, ldsdir};
use crate::layout::{SAMPLE_TAG, header};
use crate::shape::Address;
use crate::{Chip, Features, Format, Generation, Inst, OpFlags, Operand};

/// Appends the words of `inst`, whose operands have the generation's own codes.
#[inline]
pub(super) fn encode(chip: &Chip, inst: &Inst, words: &mut Vec<u32>) -> Result<(), &'static str> {
    let (info, layout) = (inst.op.info(), Layout::of(chip.generation));
    let (header, number) = (header(chip.generation, info.format), info.number(chip.generation));
    let offset = inst.memory().offset;
    if offset != 0 && !chip.offset_range(inst.op).contains(&offset) {
        return Err("the offset is out of range");
    }
    let mut head = u128::from(u64::from(header.tag) | header.put_split_opcode(number));
    let mut push = |bits: u128, dwords: usize| {
        let length = words.len() + dwords;
        words.extend_from_slice(&[bits as u32, (bits >> 32) as u32, (bits >> 64) as u32]);
        words.truncate(length);
    };
    let fields = match info.format {
        _ if info.flags.contains(OpFlags::BARE) => 0,
        Format::Smem => {
            let (fields, literal) = scalar(layout, inst)?;
            push(
                head | fields | u128::from(literal.unwrap_or(0)) << 32,
                header.dwords + usize::from(literal.is_some()),
            );
            return Ok(());
        }
        Format::Mimg => {
            let address = inst.encoded_address(chip).ok_or("the address is too scattered")?;
            if layout.sample.is_some() && inst.op.has(OpFlags::SAMPLER) {
                head ^= u128::from(header.tag ^ SAMPLE_TAG);
            }
            let (fields, others) = image(layout, inst, &address);
            push(head | fields, header.dwords);
            let word =
                |four: &[Operand]| four.iter().rev().fold(0, |word, one| word << 8 | u32::from(one.code() as u8));
            words.extend(others.chunks(4).map(word));
            return Ok(());
        }
        Format::Ds => shared(chip, layout, inst),
        Format::Mubuf | Format::Mtbuf => buffer(chip, layout, inst)?,
        Format::Ldsdir => parameter(layout, inst),
        Format::Exp => export(layout, inst),
        _ => flat(chip, layout, inst),
    };
    push(head | fields, header.dwords);
    Ok(())
}

#[inline]
fn code_or(operand: Operand, absent: u16) -> u16 {
    if operand.is_none() { absent } else { operand.code() }
}

#[inline]
fn register_bytes(registers: [Operand; 4]) -> u128 {
    REGISTER_BYTES.iter().zip(registers).map(|(field, register)| field.put(register.code())).sum()
}

/// The fields, and GFX7's literal offset.
#[inline]
fn scalar(layout: &Layout, inst: &Inst) -> Result<(u128, Option<u32>), &'static str> {
    let (at, fields, [base, register, ..]) = (&layout.scalar, inst.memory(), inst.src);
    let common = at.data.put(inst.dst[0].code()) | at.base_pair.put(base.code() / 2) | at.cache.put(fields.cache);
    let offset = fields.offset as u32 >> at.offset_shift;
    let offsets = match (register.is_none(), at.is_immediate.exists()) {
        _ if base.is_none() => 0,
        (_, false) => at.offset.put(offset) | at.soffset.put(code_or(register, layout.off)),
        _ if offset << at.offset_shift != fields.offset as u32 => return Err("the offset is not a multiple of 4"),
        (true, _) if at.offset_shift != 0 && offset > 0xff => {
            return Ok((common | at.offset.put(Operand::LITERAL.code()), Some(offset)));
        }
        (true, _) => at.is_immediate.put(true) | at.offset.put(offset),
        (false, _) if offset == 0 => at.offset.put(register.code()),
        (false, _) if at.has_soffset.exists() => {
            let switches = at.is_immediate.put(true) | at.has_soffset.put(true);
            switches | at.offset.put(offset) | at.soffset.put(register.code())
        }
        (false, _) => return Err("the chip takes an offset register or a constant, not both"),
    };
    Ok((common | offsets, None))
}

#[inline]
fn shared(chip: &Chip, layout: &Layout, inst: &Inst) -> u128 {
    let (fields, [first, second]) = (inst.memory(), inst.op.ds_data_slots(chip.generation));
    register_bytes([inst.src[0], inst.src[first], inst.src[second], inst.dst[0]])
        | DS_OFFSET.put(fields.offset as u32)
        | layout.gds.put(fields.gds)
}

#[inline]
fn buffer(chip: &Chip, layout: &Layout, inst: &Inst) -> Result<u128, &'static str> {
    let (at, fields, [descriptor, address, soffset, stored, ..]) = (&layout.buffer, inst.memory(), inst.src);
    let zero = if chip.supports(Features::NULL_SGPR) { layout.off } else { Operand::int(0).code() };
    let soffset = match chip.generation >= Generation::Gfx12 && soffset.is_inline() {
        true if soffset == Operand::int(0) => zero,
        true => return Err("the chip takes no constant as the scalar offset"),
        false => code_or(soffset, zero),
    };
    let own = match inst.op.info().format {
        Format::Mtbuf => at.format.put(fields.format) | at.typed_cache.put(fields.cache),
        _ => at.format.put(at.no_format) | at.cache.put(fields.cache),
    };
    Ok(own
        | at.descriptor_quad.put(descriptor.code() / 4)
        | at.address.put(address.code())
        | at.soffset.put(soffset)
        | at.data.put(either(inst.dst[0], stored).code())
        | at.offset.put(fields.offset as u32)
        | at.offen.put(fields.offen)
        | at.idxen.put(fields.idxen)
        | at.addr64.put(fields.addr64)
        | at.tfe.put(fields.tfe))
}

fn parameter(layout: &Layout, inst: &Inst) -> u128 {
    let fields = inst.parameter();
    ldsdir::ATTRIBUTE.put(fields.attribute)
        | ldsdir::CHANNEL.put(fields.channel)
        | ldsdir::DST.put(inst.dst[0].code())
        | ldsdir::WAIT_VDST.put(fields.wait_vdst)
        | layout.skips_vsrc_wait.put(!fields.wait_vsrc)
}

fn export(layout: &Layout, inst: &Inst) -> u128 {
    let (fields, [a, b, c, d, ..]) = (inst.export(), inst.src);
    let is_enabled = |channel: usize| !inst.src[channel >> u8::from(fields.compressed)].is_none();
    let enabled: u8 = (0..4).map(|channel| u8::from(is_enabled(channel)) << channel).sum();
    register_bytes([a, b, c, d])
        | export::ENABLED.put(enabled)
        | export::TARGET.put(fields.target)
        | export::DONE.put(fields.done)
        | layout.export_row.put(fields.row)
        | layout.export_compressed.put(fields.compressed)
        | layout.export_valid_mask.put(fields.valid_mask)
}

#[inline]
fn flat(chip: &Chip, layout: &Layout, inst: &Inst) -> u128 {
    let (at, fields, [address, scalar, stored, ..]) = (&layout.flat, inst.memory(), inst.src);
    let format = inst.op.info().format;
    let off = match format {
        Format::Scratch if address.is_none() && !at.scratch_has_address.exists() => NO_ADDRESSES,
        Format::Flat if !chip.supports(Features::NULL_SGPR) => 0,
        _ => layout.off,
    };
    at.address.put(address.code())
        | at.scratch_has_address.put(format == Format::Scratch && !address.is_none())
        | at.scalar_address.put(code_or(scalar, off))
        | at.data.put(stored.code())
        | at.dst.put(inst.dst[0].code())
        | at.offset.put(fields.offset as u32)
        | at.cache.put(fields.cache)
}

/// The fields, and the address ranges that follow them.
fn image<'a>(layout: &Layout, inst: &Inst, address: &'a Address) -> (u128, &'a [Operand]) {
    let (at, fields, is_ray) =
        (layout.image_for(inst.op.has(OpFlags::SAMPLER)), inst.image(), inst.op.has(OpFlags::BVH));
    let others = address.ranges().get(at.addresses.len()..).unwrap_or(&[]);
    let bits = at.addresses.iter().zip(address.ranges()).map(|(place, range)| place.put(range.code())).sum::<u128>()
        | at.descriptor_quad.put(inst.src[0].code() / 4)
        | at.sampler_quad.put(inst.src[1].code() / 4)
        | at.data.put(either(inst.dst[0], inst.src[2]).code())
        | at.cache.put(fields.cache)
        | at.tfe.put(fields.tfe)
        | at.nsa_dwords.put(others.len().div_ceil(4) as u8)
        | at.dim.put(if is_ray { 0 } else { fields.dim as u8 })
        | at.is_layered.put(fields.dim.is_layered())
        | at.dmask.put(if is_ray { 0xf } else { fields.dmask })
        | at.unorm.put(fields.unorm || is_ray)
        | at.r128.put(is_ray)
        | at.a16.put(fields.a16)
        | at.d16.put(fields.d16);
    (bits, others)
}
