//! The syntax of memory instructions and exports.

use std::fmt;

use super::{Line, bracketed};
use crate::{Cache, Format, Inst, Op, OpFlags, Operand};

pub(super) fn write(line: &mut Line, inst: &Inst) -> fmt::Result {
    line.mnemonic(inst.op)?;
    match inst.op.info().format {
        Format::Smem => scalar(line, inst),
        Format::Ds => shared(line, inst),
        Format::Mubuf | Format::Mtbuf => buffer(line, inst),
        Format::Mimg => image(line, inst),
        Format::Ldsdir => parameter(line, inst),
        Format::Exp => export(line, inst),
        _ => flat(line, inst),
    }
}

fn present(line: &mut Line, operands: &[Operand]) -> fmt::Result {
    operands.iter().filter(|operand| !operand.is_none()).try_for_each(|operand| line.operand(operand))
}

fn offset(line: &mut Line, name: &str, value: i32) -> fmt::Result {
    line.field_if(value != 0, format_args!("{name}:{value}"))
}

fn cache(line: &mut Line, cache: Cache) -> fmt::Result {
    cache.iter_names().try_for_each(|(name, _)| line.field(name.to_lowercase()))
}

/// Stored and returned data share a field; where there are both, the stored data is the larger.
fn data(stored: Operand, returned: Operand) -> Operand {
    if stored.is_none() { returned } else { stored }
}

fn scalar(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    present(line, &[inst.dst[0], inst.src[0], inst.src[1]])?;
    match inst.src[1].is_none() {
        true => line.operand(fields.offset)?,
        false => offset(line, "offset", fields.offset)?,
    }
    cache(line, fields.cache)
}

fn shared(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    present(line, &[inst.dst[0], inst.src[0], inst.src[1], inst.src[2]])?;
    if inst.op.has(OpFlags::TWO_OFFSETS) {
        offset(line, "offset0", fields.offset & 0xff)?;
        offset(line, "offset1", fields.offset >> 8)?;
    } else {
        offset(line, "offset", fields.offset)?;
    }
    line.field_if(fields.gds, "gds")
}

fn buffer(line: &mut Line, inst: &Inst) -> fmt::Result {
    let (fields, [descriptor, address, soffset, stored, ..]) = (inst.memory(), inst.src);
    let soffset = if soffset.is_none() { Operand::NULL } else { soffset };
    [data(stored, inst.dst[0]), address, descriptor, soffset].iter().try_for_each(|operand| line.operand(operand))?;
    line.field_if(inst.op.info().format == Format::Mtbuf, format_args!("format:{}", fields.format))?;
    line.field_if(fields.idxen, "idxen")?;
    line.field_if(fields.offen, "offen")?;
    offset(line, "offset", fields.offset)?;
    cache(line, fields.cache)?;
    line.field_if(fields.tfe, "tfe")
}

fn flat(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    present(line, &inst.dst)?;
    line.operand(inst.src[0])?;
    present(line, &[inst.src[2]])?;
    if inst.op.info().format != Format::Flat {
        line.operand(if inst.src[1].is_sgpr() { inst.src[1] } else { Operand::NONE })?;
    }
    offset(line, "offset", fields.offset)?;
    cache(line, fields.cache)
}

fn image(line: &mut Line, inst: &Inst) -> fmt::Result {
    const DIMS: [&str; 8] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
    let fields = inst.image();
    line.operand(data(inst.src[2], inst.dst[0]))?;
    match inst.encoded_address() {
        Some([only, Operand::NONE, ..]) => line.operand(only)?,
        _ => {
            let [_, _, _, given @ ..] = inst.src;
            line.operand(bracketed(inst.encoded_address().unwrap_or(given).into_iter().filter(|one| !one.is_none())))?;
        }
    }
    present(line, &inst.src[..2])?;
    if !inst.op.has(OpFlags::BVH) {
        line.field(format_args!("dmask:{:#x} dim:SQ_RSRC_IMG_{}", fields.dmask, DIMS[fields.dim as usize]))?;
        line.field_if(fields.unorm, "unorm")?;
    }
    cache(line, fields.cache)?;
    line.field_if(fields.a16, "a16")?;
    line.field_if(fields.tfe, "tfe")?;
    line.field_if(fields.d16, "d16")
}

fn parameter(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.parameter();
    line.operand(inst.dst[0])?;
    if inst.op == Op::lds_param_load {
        line.operand(format_args!(
            "attr{}.{}",
            fields.attribute,
            ['x', 'y', 'z', 'w'][usize::from(fields.channel & 3)]
        ))?;
    }
    line.field(format_args!("wait_vdst:{}", fields.wait_vdst))
}

fn export(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.export();
    match fields.target {
        target @ 0..8 => line.field(format_args!("mrt{target}")),
        8 => line.field("mrtz"),
        target @ 12..=16 => line.field(format_args!("pos{}", target - 12)),
        20 => line.field("prim"),
        target @ 21..=22 => line.field(format_args!("dual_src_blend{}", target - 21)),
        target => line.field(format_args!("invalid_target_{target}")),
    }?;
    inst.src[..4].iter().try_for_each(|channel| line.operand(channel))?;
    line.field_if(fields.done, "done")?;
    line.field_if(fields.row, "row_en")
}
