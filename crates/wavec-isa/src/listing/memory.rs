//! The syntax of memory instructions, interpolation from LDS, and exports.

use std::fmt;

use super::{Line, bracketed};
use crate::layout::memory::Layout;
use crate::{Cache, Features, Format, Generation, Inst, Op, OpFlags, Operand, Scope};

pub(super) fn write(line: &mut Line, inst: &Inst) -> fmt::Result {
    match inst.op.info().format {
        Format::Smem => scalar(line, inst),
        Format::Ds => shared(line, inst),
        Format::Mubuf | Format::Mtbuf => buffer(line, inst),
        Format::Mimg => image(line, inst),
        Format::Ldsdir => parameter(line, inst),
        Format::Vintrp => interpolation(line, inst),
        Format::Exp => export(line, inst),
        _ => flat(line, inst),
    }
}

fn present(line: &mut Line, operands: &[Operand]) -> fmt::Result {
    operands.iter().filter(|operand| !operand.is_none()).try_for_each(|&operand| line.register(operand))
}

fn offset(line: &mut Line, name: &str, value: i32) -> fmt::Result {
    line.field_if(value != 0, format_args!("{name}:{value}"))
}

fn cache(line: &mut Line, op: Op, cache: Cache) -> fmt::Result {
    if !line.chip.supports(Features::CACHE_SCOPES) {
        return cache.iter_names().try_for_each(|(name, _)| line.field(name.to_lowercase()));
    }
    let third = |usual| if cache.scope() == Scope::System { "BYPASS" } else { usual };
    let (kind, hints) = match op {
        _ if op.has(OpFlags::ATOMIC) => ("ATOMIC", ["RETURN", "NT", "NT_RETURN", "CASCADE_RT", "5", "CASCADE_NT", "7"]),
        _ if op.has(OpFlags::STORE) => ("STORE", ["NT", "HT", third("WB"), "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
        _ => ("LOAD", ["NT", "HT", third("LU"), "NT_RT", "RT_NT", "NT_HT", "7"]),
    };
    if let Some(index) = usize::from(cache.hint()).checked_sub(1) {
        line.field(format_args!("th:TH_{kind}_{}", hints[index]))?;
    }
    let scope = ["CU", "SE", "DEV", "SYS"][cache.scope() as usize];
    line.field_if(cache.scope() != Scope::ComputeUnit, format_args!("scope:SCOPE_{scope}"))
}

/// Stored and returned data share a field; where there are both, the stored data is the larger.
fn data(stored: Operand, returned: Operand) -> Operand {
    if stored.is_none() { returned } else { stored }
}

fn scalar(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    present(line, &[inst.dst[0], inst.src[0], inst.src[1]])?;
    match inst.src[1].is_none() {
        true if inst.src[0].is_none() => {}
        true => line.operand(fields.offset >> Layout::of(line.chip.generation).scalar.offset_shift)?,
        false => offset(line, "offset", fields.offset)?,
    }
    cache(line, inst.op, fields.cache)
}

fn shared(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    let [first, second] = inst.op.ds_data_slots(line.chip.generation);
    present(line, &[inst.dst[0], inst.src[0], inst.src[first], inst.src[second]])?;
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
    let zero = if line.chip.supports(Features::NULL_SGPR) { Operand::NULL } else { Operand::int(0) };
    let soffset = if soffset.is_none() { zero } else { soffset };
    [data(stored, inst.dst[0]), address, descriptor, soffset].iter().try_for_each(|&operand| line.register(operand))?;
    line.field_if(inst.op.info().format == Format::Mtbuf, format_args!("format:{}", fields.format))?;
    line.field_if(fields.idxen, "idxen")?;
    line.field_if(fields.offen, "offen")?;
    line.field_if(fields.addr64, "addr64")?;
    offset(line, "offset", fields.offset)?;
    cache(line, inst.op, fields.cache)?;
    line.field_if(fields.tfe, "tfe")
}

fn flat(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.memory();
    if inst.op.info().source_count() == 0 {
        return cache(line, inst.op, fields.cache);
    }
    present(line, &inst.dst)?;
    line.operand(inst.src[0])?;
    present(line, &[inst.src[2]])?;
    if inst.op.info().format != Format::Flat {
        line.register(if inst.src[1].is_sgpr() { inst.src[1] } else { Operand::NONE })?;
    }
    offset(line, "offset", fields.offset)?;
    cache(line, inst.op, fields.cache)
}

fn image(line: &mut Line, inst: &Inst) -> fmt::Result {
    const DIMS: [&str; 8] = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"];
    let fields = inst.image();
    line.operand(data(inst.src[2], inst.dst[0]))?;
    match inst.encoded_address(line.chip).as_ref().map(|address| address.ranges()) {
        Some([only]) => line.operand(only)?,
        Some(ranges) => line.operand(bracketed(ranges.iter()))?,
        None => line.operand(bracketed(inst.address_words()))?,
    }
    let has_dim = line.chip.supports(Features::IMAGE_DIM);
    present(line, &inst.src[..2])?;
    if !inst.op.has(OpFlags::BVH) {
        line.field(format_args!("dmask:{:#x}", fields.dmask))?;
        line.field_if(has_dim, format_args!("dim:SQ_RSRC_IMG_{}", DIMS[fields.dim as usize]))?;
        line.field_if(fields.unorm, "unorm")?;
    }
    cache(line, inst.op, fields.cache)?;
    line.field_if(fields.a16, "a16")?;
    line.field_if(fields.tfe, "tfe")?;
    line.field_if(!has_dim && fields.dim.is_layered(), "da")?;
    line.field_if(fields.d16, "d16")
}

fn attribute(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.parameter();
    line.operand(format_args!("attr{}.{}", fields.attribute, ['x', 'y', 'z', 'w'][usize::from(fields.channel & 3)]))
}

fn parameter(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.parameter();
    line.operand(inst.dst[0])?;
    if inst.op == Op::lds_param_load {
        attribute(line, inst)?;
    }
    match line.chip.generation >= Generation::Gfx12 {
        true => {
            line.field(format_args!("wait_va_vdst:{} wait_vm_vsrc:{}", fields.wait_vdst, u8::from(!fields.wait_vsrc)))
        }
        false => line.field(format_args!("wait_vdst:{}", fields.wait_vdst)),
    }
}

fn interpolation(line: &mut Line, inst: &Inst) -> fmt::Result {
    line.operand(inst.dst[0])?;
    match inst.op {
        Op::v_interp_mov_f32 => line.operand(["p10", "p20", "p0", "reserved"][inst.literal.min(3) as usize])?,
        _ => line.operand(inst.src[0])?,
    }
    attribute(line, inst)?;
    if !inst.op.has(OpFlags::ACCUMULATES) {
        present(line, &[inst.src[1]])?;
    }
    line.field_if(inst.parameter().high, "high")?;
    line.field_if(inst.dst[0].is_high_half(), "op_sel:[0,0,0,1]")
}

fn export(line: &mut Line, inst: &Inst) -> fmt::Result {
    let fields = inst.export();
    match fields.target {
        target @ 0..8 => line.field(format_args!("mrt{target}")),
        8 => line.field("mrtz"),
        9 => line.field("null"),
        target @ 32.. => line.field(format_args!("param{}", target - 32)),
        target @ 12..=16 => line.field(format_args!("pos{}", target - 12)),
        20 => line.field("prim"),
        target @ 21..=22 => line.field(format_args!("dual_src_blend{}", target - 21)),
        target => line.field(format_args!("invalid_target_{target}")),
    }?;
    (0..4).try_for_each(|channel| line.operand(inst.src[channel >> u8::from(fields.compressed)]))?;
    line.field_if(fields.done, "done")?;
    line.field_if(fields.compressed, "compr")?;
    line.field_if(fields.valid_mask, "vm")?;
    line.field_if(fields.row, "row_en")
}
