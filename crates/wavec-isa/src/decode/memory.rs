//! The fields of memory instructions and exports.

use super::{DecodeError, Reader, any, vgpr};
use crate::layout::memory::{DS_OFFSET, Layout, NO_ADDRESSES, REGISTER_BYTES, export, ldsdir};
use crate::shape::IMAGE_ADDRESS;
use crate::{Dim, Export, Features, Fields, Form, Format, Image, Inst, Memory, OpFlags, Operand, Parameter};

impl Reader<'_> {
    pub(super) fn memory(&mut self, inst: &mut Inst) -> Result<(), DecodeError> {
        let fixed = self.words[..self.fixed_dwords].iter();
        let bits = fixed.rev().fold(0, |bits, &word| bits << 32 | u128::from(word));
        let layout = Layout::of(self.chip.generation);
        inst.fields = match inst.op.info().format {
            Format::Smem => Fields::Memory(self.scalar_load(layout, bits, inst)?),
            Format::Ds => {
                let [first, second] = inst.op.ds_data_slots(self.chip.generation);
                [inst.src[0], inst.src[first], inst.src[second], inst.dst[0]] =
                    REGISTER_BYTES.map(|at| vgpr(at.get(bits)));
                inst.dst[1] = inst.src[0];
                let (offset, gds) = (DS_OFFSET.get(bits) as i32, layout.gds.is_set(bits));
                Fields::Memory(Memory { offset, gds, ..Memory::default() })
            }
            Format::Mubuf | Format::Mtbuf => Fields::Memory(buffer(layout, bits, inst)),
            Format::Mimg => return self.image(layout, bits, inst),
            Format::Ldsdir => Fields::Parameter(parameter(layout, bits, inst)),
            Format::Exp => Fields::Export(export(layout, bits, inst)),
            _ => Fields::Memory(flat(layout, bits, inst)),
        };
        if inst.fields == Fields::Memory(Memory::default()) {
            inst.fields = Fields::None;
        }
        Ok(())
    }

    fn scalar_load(&mut self, layout: &Layout, bits: u128, inst: &mut Inst) -> Result<Memory, DecodeError> {
        let at = &layout.scalar;
        inst.dst[0] = any(at.data.get(bits));
        inst.src[0] = any(at.base_pair.get(bits) * 2);
        if !inst.op.has(OpFlags::LOAD) {
            return Ok(Memory::default());
        }
        let (field, counts_words) = (at.offset.get(bits), at.offset_shift != 0);
        let mut offset = if counts_words { field as i32 } else { at.offset.get_signed(bits) };
        if !at.is_immediate.exists() {
            inst.src[1] = unless_off(layout, at.soffset.get(bits));
        } else if at.has_soffset.is_set(bits) {
            inst.src[1] = any(at.soffset.get(bits));
            offset *= at.is_immediate.get(bits) as i32;
        } else if !at.is_immediate.is_set(bits) {
            match counts_words && field == Operand::LITERAL.code().into() {
                true => offset = self.extra_word()? as i32,
                false => (inst.src[1], offset) = (any(field & 0x7f), 0),
            }
        }
        Ok(Memory { offset: offset << at.offset_shift, cache: at.cache.get(bits), ..Memory::default() })
    }

    fn image(&mut self, layout: &Layout, bits: u128, inst: &mut Inst) -> Result<(), DecodeError> {
        let (op, at) = (inst.op, layout.image_for(inst.op.has(OpFlags::SAMPLER)));
        let [unorm, a16, d16, tfe] = [at.unorm, at.a16, at.d16, at.tfe].map(|field| field.is_set(bits));
        let dim = if at.is_layered.is_set(bits) { Dim::D1Array } else { Dim::ALL[at.dim.get(bits) as usize] };
        let (dmask, cache) = (at.dmask.get(bits) as u8, at.cache.get(bits));
        let mut fields = Image { dmask, dim, cache, unorm, a16, d16, tfe, ..Image::default() };
        inst.dst[0] = vgpr(at.data.get(bits));
        inst.src[0] = any(at.descriptor_quad.get(bits) * 4);
        inst.src[1] = any(at.sampler_quad.get(bits) * 4);
        inst.src[2] = inst.dst[0];

        self.dwords += at.nsa_dwords.get(bits) as usize;
        let others = self.words.get(self.fixed_dwords..self.dwords).ok_or(DecodeError::Truncated)?;
        let fixed = at.addresses.iter().map(|place| place.get(bits) as u8);
        let firsts = fixed.chain(others.iter().flat_map(|word| word.to_le_bytes()));
        let (places, total) = ((at.addresses.len() + 4 * others.len()) as u8, fields.address_dwords(op));
        let has_ranges = self.chip.supports(Features::PARTIAL_NSA);
        if places > 1 && total > places && !has_ranges {
            return Err(DecodeError::Truncated);
        }
        for (index, first) in (0..total).zip(firsts) {
            let dwords = match index + 1 == places {
                _ if places > 1 && has_ranges && op.has(OpFlags::BVH) => fields.ray_ranges(op)[usize::from(index)],
                true => total - index,
                false => 1,
            };
            match inst.src.get_mut(IMAGE_ADDRESS + usize::from(index)) {
                Some(_) if dwords == 0 => {}
                Some(range) => *range = Operand::vgpr(first.into(), dwords),
                None => fields.further_addresses[usize::from(index) - 5] = first,
            }
        }
        inst.fields = Fields::Image(fields);
        if !others.is_empty() && total > 1 && inst.encoded_address(self.chip).is_some_and(|all| all.ranges().len() == 1)
        {
            inst.form = Form::Long;
        }
        Ok(())
    }
}

fn unless_off(layout: &Layout, code: u32) -> Operand {
    if code == layout.off.into() { Operand::NONE } else { any(code) }
}

fn buffer(layout: &Layout, bits: u128, inst: &mut Inst) -> Memory {
    let at = &layout.buffer;
    inst.dst[0] = vgpr(at.data.get(bits));
    inst.src[0] = any(at.descriptor_quad.get(bits) * 4);
    inst.src[1] = vgpr(at.address.get(bits));
    inst.src[2] = any(at.soffset.get(bits));
    inst.src[3] = inst.dst[0];
    let [offen, idxen, addr64, tfe] = [at.offen, at.idxen, at.addr64, at.tfe].map(|field| field.is_set(bits));
    let (format, cache) = match inst.op.info().format {
        Format::Mtbuf => (at.format.get(bits) as u8, at.typed_cache.get(bits)),
        _ => (0, at.cache.get(bits)),
    };
    Memory { offset: at.offset.get(bits) as i32, cache, offen, idxen, addr64, format, tfe, gds: false }
}

fn parameter(layout: &Layout, bits: u128, inst: &mut Inst) -> Parameter {
    let [attribute, channel, wait_vdst] =
        [ldsdir::ATTRIBUTE, ldsdir::CHANNEL, ldsdir::WAIT_VDST].map(|at| at.get(bits) as u8);
    inst.dst[0] = vgpr(ldsdir::DST.get(bits));
    let wait_vsrc = layout.skips_vsrc_wait.exists() && !layout.skips_vsrc_wait.is_set(bits);
    Parameter { attribute, channel, wait_vdst, wait_vsrc, high: false }
}

fn export(layout: &Layout, bits: u128, inst: &mut Inst) -> Export {
    let [done, row, compressed, valid_mask] =
        [export::DONE, layout.export_row, layout.export_compressed, layout.export_valid_mask].map(|at| at.is_set(bits));
    for channel in (0..4).filter(|channel| export::ENABLED.get(bits) >> channel & 1 != 0) {
        let slot = channel >> u8::from(compressed);
        inst.src[slot] = vgpr(REGISTER_BYTES[slot].get(bits));
    }
    Export { target: export::TARGET.get(bits) as u8, done, row, compressed, valid_mask }
}

fn flat(layout: &Layout, bits: u128, inst: &mut Inst) -> Memory {
    let (at, scalar) = (&layout.flat, layout.flat.scalar_address.get(bits));
    inst.dst[0] = vgpr(at.dst.get(bits));
    inst.src[0] = vgpr(at.address.get(bits));
    inst.src[1] = unless_off(layout, scalar);
    inst.src[2] = vgpr(at.data.get(bits));
    if inst.op.info().format == Format::Scratch {
        let has_address =
            if at.scratch_has_address.exists() { at.scratch_has_address.is_set(bits) } else { inst.src[1].is_none() };
        if !has_address {
            inst.src[0] = Operand::NONE;
        }
        if scalar == NO_ADDRESSES.into() {
            inst.src[1] = Operand::NONE;
        }
    }
    Memory { offset: at.offset.get_signed(bits), cache: at.cache.get(bits), ..Memory::default() }
}
