//! The rules that an instruction must follow, beyond fitting its fields. For validators: this is not fast.

mod chip;

use crate::shape::IMAGE_ADDRESS;
use crate::{
    Chip, Dim, DualHalf, EncodeError, Features, Fields, Format, Image, Inst, Kind, Modifiers, Op, OpFlags, Operand,
    Parameter, WaveSize, encode,
};

type Verdict = Result<(), &'static str>;

fn require(condition: bool, reason: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(reason) }
}

/// Checks that `inst` is well formed, can be encoded, and is legal on `chip`.
pub fn check(chip: &Chip, wave: WaveSize, inst: &Inst) -> Result<(), EncodeError> {
    let rules = || {
        chip::availability(chip, wave, inst)?;
        sizes(chip, inst, wave)?;
        files(inst)?;
        ties(inst)?;
        fields(inst)?;
        if inst.op.is_valu() && inst.op.info().format != Format::Vintrp { valu(chip, inst) } else { Ok(()) }
    };
    rules().map_err(|reason| EncodeError { op: inst.op, reason })?;
    encode(chip, wave, inst, &mut Vec::new())
}

/// Checks a VOPD pair, and each of its halves.
pub fn check_dual(chip: &Chip, wave: WaveSize, x: &Inst, y: &Inst) -> Result<(), EncodeError> {
    check(chip, wave, x)?;
    check(chip, wave, y)?;
    let fits = DualHalf::of(x).zip(DualHalf::of(y)).is_some_and(|(x, y)| !x.needs_y() && x.fits(&y));
    require(wave == WaveSize::W32 && chip.supports(Features::VOPD), "VOPD is for wave32 only")
        .and(require(fits, "the halves of a VOPD pair clash in opcode, bank or constant bus"))
        .map_err(|reason| EncodeError { op: x.op, reason })
}

fn sizes(chip: &Chip, inst: &Inst, wave: WaveSize) -> Verdict {
    let info = inst.op.info();
    let sized = |operand: Operand, dwords: u8| {
        require(operand.exists(), "an operand names a register that does not exist")?;
        require(operand.is_none() == (dwords == 0), "an operand is missing, or there is one too many")?;
        let is_register = operand.is_sgpr() || operand.is_vgpr();
        // Hardware runs on from s105 into VCC, but a listing cannot say so.
        require(operand.code() >= 106 || operand.end() <= 106, "an SGPR range runs into VCC")?;
        require(!is_register || operand.dwords() == dwords, "an operand has the wrong size")?;
        require(
            !operand.is_sgpr() || operand.code().is_multiple_of(dwords.next_power_of_two().min(4).into()),
            "an SGPR range is misaligned",
        )
    };
    for (slot, &result) in inst.dst.iter().enumerate() {
        sized(result, inst.dst_dwords(chip, slot, wave))?;
    }
    for (slot, &source) in inst.src.iter().enumerate() {
        let is_optional = matches!(
            (info.format, slot),
            (Format::Smem | Format::Global, 1)
                | (Format::Mubuf | Format::Mtbuf, 2)
                | (Format::Scratch, 0 | 1)
                | (Format::Exp, _)
        );
        if info.format == Format::Mimg && slot >= IMAGE_ADDRESS {
            sized(source, source.dwords())?;
        } else if !(is_optional && source.is_none()) {
            sized(source, if slot < info.src.len() { inst.src_dwords(chip, slot, wave) } else { 0 })?;
        }
    }
    if info.format == Format::Mimg {
        let (image, ranges) = (inst.image(), inst.src[IMAGE_ADDRESS..].iter().map(|range| range.dwords()));
        let total: u8 = ranges.clone().take_while(|&dwords| dwords > 0).sum();
        let goes_on = chip.max_nsa_addresses > 5 && total < image.address_dwords(inst.op) && !inst.src[7].is_none();
        require(total == image.address_dwords(inst.op) || goes_on, "the address has the wrong size")?;
    }
    Ok(())
}

/// What an operand can be.
#[derive(Clone, Copy)]
enum File {
    Vector,
    VectorOrInline,
    /// SGPRs or null.
    Scalar,
    /// A descriptor or an address: SGPRs proper.
    Pointer,
    ScalarOrInline,
    NotVector,
    Any,
}

impl File {
    fn holds(self, operand: Operand) -> bool {
        let is_scalar = operand.is_sgpr() || operand.code() == Operand::NULL.code();
        operand.is_none()
            || match self {
                Self::Vector => operand.is_vgpr(),
                Self::VectorOrInline => operand.is_vgpr() || operand.is_inline(),
                Self::Scalar => is_scalar,
                Self::Pointer => operand.end() <= Operand::VCC_HI.end(),
                Self::ScalarOrInline => is_scalar || operand.is_inline(),
                Self::NotVector => !operand.is_vgpr(),
                Self::Any => true,
            }
    }

    fn of_source(op: Op, slot: usize) -> Self {
        let info = op.info();
        match (info.format, slot) {
            _ if info.src.get(slot) == Some(&Kind::Mask) => Self::Scalar,
            (Format::Sop1, _) if op.has(OpFlags::JUMP) => Self::Scalar,
            _ if op.has(OpFlags::SCALAR_RESULT) => Self::NotVector,
            (Format::Vop3, 2) if op == Op::v_mqsad_u32_u8 => Self::Vector,
            (Format::Sop1, _) if op == Op::s_barrier_signal => Self::ScalarOrInline,
            (Format::Vintrp, _) => Self::Vector,
            (Format::Sopk, _) if op == Op::s_setreg_imm32_b32 => Self::NotVector,
            (Format::Sop1 | Format::Sop2 | Format::Sopc, _) => Self::NotVector,
            (Format::Sopk, _) | (Format::Smem, 1) => Self::Scalar,
            (Format::Mubuf | Format::Mtbuf, 0)
            | (Format::Mimg, 0 | 1)
            | (Format::Global | Format::Scratch, 1)
            | (Format::Smem, 0) => Self::Pointer,
            (Format::Mubuf | Format::Mtbuf, 2) => Self::ScalarOrInline,
            (Format::Vop3, 0) if op == Op::v_writelane_b32 => Self::NotVector,
            (Format::Vop3, 1) if matches!(op, Op::v_readlane_b32 | Op::v_writelane_b32) => Self::ScalarOrInline,
            (Format::Vop3, 1 | 2) if op.selects_lanes() => Self::NotVector,
            (Format::Vop3p, 2) if op.has(OpFlags::WMMA) => Self::VectorOrInline,
            _ if op.has(OpFlags::CROSS_LANE | OpFlags::WMMA) || op == Op::v_movrels_b32 => Self::Vector,
            (format, _) if format.is_valu() => Self::Any,
            _ => Self::Vector,
        }
    }
}

fn files(inst: &Inst) -> Verdict {
    let info = inst.op.info();
    let first = if inst.op.writes_scalar() { File::Scalar } else { File::Vector };
    let second = if info.dst[1] == Kind::Mask || info.format == Format::Vopc { File::Scalar } else { File::Vector };
    require(first.holds(inst.dst[0]) && second.holds(inst.dst[1]), "a result is in the wrong register file")?;
    let is_in_file = |(slot, &source)| File::of_source(inst.op, slot).holds(source);
    require(inst.src.iter().enumerate().all(is_in_file), "a source is in the wrong register file")
}

/// Operands that share a field, or have none.
fn ties(inst: &Inst) -> Verdict {
    let (info, [dst, second]) = (inst.op.info(), inst.dst);
    if info.flags.contains(OpFlags::ACCUMULATES) {
        require(inst.src[info.source_count() - 1] == dst, "the last source is not the result's register")?;
    }
    let stored = match info.format {
        Format::Mubuf | Format::Mtbuf => inst.src[3],
        Format::Mimg => inst.src[2],
        _ => Operand::NONE,
    };
    require(stored.is_none() || dst.is_none() || stored.code() == dst.code(), "an atomic returns into its own data")?;
    require(!second.is_vgpr() || second == inst.src[0], "the second result is not source 0")?;
    require(
        inst.op != Op::s_barrier_signal
            || !inst.src[0].is_sgpr() && inst.src[0] != Operand::NULL
            || inst.src[0] == Operand::M0,
        "the barrier is neither a constant nor M0",
    )?;
    require(inst.op != Op::v_readlane_b32 || dst != Operand::M0, "a lane cannot be read into M0")?;
    let is_vcc = |operand: Operand| operand.code() == Operand::VCC_LO.code();
    require(info.src[3] != Kind::Mask || is_vcc(inst.src[3]), "the mask is not VCC")?;
    require(info.src[0] != Kind::Mask || is_vcc(inst.src[0]), "the mask is not VCC")?;
    let is_wait = info.format == Format::Sopk && inst.op.name().starts_with("s_waitcnt");
    require(!is_wait || inst.src[0] == Operand::NULL, "the source is not null")?;
    let is_cmpx = info.format == Format::Vopc && info.flags.contains(OpFlags::WRITES_EXEC);
    require(!is_cmpx || dst.code() == Operand::EXEC_LO.code(), "the result is not exec")?;
    let literal_at = |flag, slot: usize| !info.flags.contains(flag) || inst.src[slot].is_literal();
    require(literal_at(OpFlags::LITERAL_FACTOR, 1) && literal_at(OpFlags::LITERAL_ADDEND, 2), "the literal is missing")
}

fn fields(inst: &Inst) -> Verdict {
    use Format::*;
    let format = inst.op.info().format;
    let is_own = match inst.fields {
        Fields::None => true,
        Fields::Valu(_) => format.is_valu(),
        Fields::Memory(_) => matches!(format, Smem | Ds | Mubuf | Mtbuf | Global | Scratch | Flat),
        Fields::Image(_) => format == Mimg,
        Fields::Export(_) => format == Exp,
        Fields::Parameter(_) => matches!(format, Ldsdir | Vintrp),
        Fields::HardwareRegister(_) => inst.op == Op::s_setreg_imm32_b32,
    };
    require(is_own, "the fields are those of another format")?;
    let has_immediate = matches!(format, Sopk | Sopp) && !inst.op.has(OpFlags::BRANCH) && !inst.has_literal();
    require(!has_immediate || inst.literal <= 0xffff, "the immediate has more than 16 bits")?;
    let (op, memory) = (inst.op, inst.memory());
    let is_narrow = format.is_salu() && op.info().src[0].is_half() && inst.has_literal();
    require(!is_narrow || inst.literal <= 0xffff, "a 16-bit literal has bits above the 16th")?;
    require(op.info().source_count() > 0 || format == Ds || memory.offset == 0, "the opcode has no offset")?;
    let needs_gds = matches!(op, Op::ds_add_gs_reg_rtn | Op::ds_sub_gs_reg_rtn | Op::ds_ordered_count);
    let has_gds = format == Ds && !op.has(OpFlags::CROSS_LANE) && !op.name().starts_with("ds_bvh");
    require(if memory.gds { has_gds } else { !needs_gds }, "the opcode does not work on this data share")?;
    let has_tfe = matches!(format, Mubuf | Mimg) && op.has(OpFlags::LOAD) && !op.has(OpFlags::BVH);
    require(has_tfe || !memory.tfe && !inst.image().tfe, "the opcode does not report residency")?;
    let Parameter { attribute, channel, .. } = inst.parameter();
    let has_attribute =
        if op == Op::lds_param_load || format == Vintrp { attribute <= 32 } else { attribute | channel == 0 };
    require(has_attribute, "there is no such attribute")?;
    require(op != Op::v_interp_mov_f32 || inst.literal < 3, "there is no such parameter")?;
    if format == Mimg { image(op, inst.image()) } else { Ok(()) }
}

fn image(op: Op, image: Image) -> Verdict {
    let is_valid = match op {
        Op::image_atomic_cmpswap => matches!(image.dmask, 0b11 | 0b1111),
        _ if op.has(OpFlags::ATOMIC) => matches!(image.dmask, 0b1 | 0b11),
        _ if op.has(OpFlags::GATHER) => image.dmask.count_ones() == 1,
        _ => image.dmask != 0 || op.has(OpFlags::BVH),
    };
    require(is_valid, "the opcode cannot work on these channels")?;
    let converts = !op.has(OpFlags::ATOMIC | OpFlags::BVH) && !matches!(op, Op::image_get_resinfo | Op::image_get_lod);
    require(converts || !image.d16, "the opcode has no 16-bit data")?;
    let is_multisampled = matches!(image.dim, Dim::D2Msaa | Dim::D2MsaaArray);
    require(!is_multisampled || !op.name().ends_with("_mip"), "a multisampled image has no levels")?;
    require(!op.has(OpFlags::BVH) || image.cache.is_empty(), "the opcode has no cache policy")?;
    require(!(op.has(OpFlags::GATHER) && image.d16 && image.tfe), "a 16-bit gather does not report residency")?;
    let is_for_samples = op == Op::image_msaa_load;
    require(!op.has(OpFlags::SAMPLER) || is_multisampled == is_for_samples, "the opcode does not work on this shape")
}

fn valu(chip: &Chip, inst: &Inst) -> Verdict {
    let info = inst.op.info();
    for (slot, (source, kind)) in inst.src.into_iter().zip(info.src).enumerate() {
        let has_halves = kind.is_half() && info.format != Format::Vop3p;
        // LLVM has no syntax for the high half of a scalar there.
        let is_nameable = source.is_vgpr() || inst.op != Op::v_cndmask_b16;
        require(!source.is_high_half() || has_halves && is_nameable, "a source cannot be a high half")?;
        // LLVM takes these shift counts for 16-bit, and so a mixed-precision source even where it is read as f32.
        let is_count = slot == 2 && matches!(inst.op, Op::v_alignbit_b32 | Op::v_alignbyte_b32);
        let is_narrow_literal = source.is_literal() && (kind.is_half() || is_count || inst.op.has(OpFlags::MIXED));
        require(!is_narrow_literal || inst.literal <= 0xffff, "a 16-bit literal has bits above the 16th")?;
    }
    // LLVM refuses or rewrites these literals when they have a sign modifier.
    let modifiers = inst.modifiers();
    let is_signed = |slot: &usize| inst.src[*slot].is_literal() && (modifiers.neg | modifiers.abs) >> slot & 1 != 0;
    for kind in (0..3).filter(is_signed).map(|slot| info.src[slot]) {
        let is_plain = kind != Kind::F64 && Operand::inline(inst.literal.into(), kind).is_none();
        require(is_plain && !inst.op.has(OpFlags::MIXED), "this literal takes no modifiers")?;
    }
    require(!inst.dst[0].is_high_half() || info.dst[0].is_half(), "the result cannot be a high half")?;

    // Unlike other packed opcodes, it copies an inline constant to both halves.
    require(inst.op != Op::v_pk_fmac_f16 || !inst.src[0].is_inline(), "this opcode needs a literal instead")?;

    let mut on_bus: Vec<_> = inst.src.iter().filter(|source| source.uses_constant_bus()).collect();
    on_bus.sort_by_key(|source| source.code());
    on_bus.dedup_by_key(|source| (source.code(), if source.is_literal() { 1 } else { source.dwords() }));
    let is_wide_shift = matches!(inst.op, Op::v_lshlrev_b64 | Op::v_lshrrev_b64 | Op::v_ashrrev_i64);
    // GCN's `v_writelane` may take its lane from M0 besides.
    on_bus.retain(|&&source| inst.op != Op::v_writelane_b32 || source != Operand::M0 || inst.src[1] != source);
    let limit = if is_wide_shift { 1 } else { chip.constant_bus_limit.into() };
    let implied = usize::from(inst.op == Op::v_movreld_b32 && !on_bus.contains(&&Operand::M0));
    require(on_bus.len() + implied <= limit, "too many SGPRs and literals for the constant bus")?;

    if info.flags.contains(OpFlags::WMMA) {
        let ([a, b, c, ..], dst) = (inst.src, inst.dst[0]);
        let is_clear = !dst.overlaps(a) && !dst.overlaps(b) && (c == dst || !dst.overlaps(c));
        require(c.code() != crate::constant::INVERSE_TWO_PI, "the addend cannot be this constant")?;
        require(is_clear, "the result overlaps a factor, or part of the addend")?;
    }
    allowed_modifiers(chip, inst, modifiers)
}

fn allowed_modifiers(chip: &Chip, inst: &Inst, modifiers: Modifiers) -> Verdict {
    let (op, info) = (inst.op, inst.op.info());
    let is_packed = info.format == Format::Vop3p;
    let named = info.named_source_count();
    let selects = matches!(op, Op::v_cndmask_b32 | Op::v_cndmask_b16);
    let is_signed = |slot: &usize| info.src[*slot].is_float() || is_packed || selects && *slot < 2;
    let signed: u8 = (0..named).filter(is_signed).map(|slot| 1 << slot).sum();
    require((modifiers.neg | modifiers.abs) & !signed == 0, "a source takes no negation or absolute value")?;
    if op.has(OpFlags::WMMA) && chip.supports(Features::COMPACT_WMMA) && info.src[0] != Kind::HalfMatrix {
        // Integer factors have a bit each for their signedness; 8-bit floats take signs only on the addend.
        let (neg, abs) = if op.has(OpFlags::SATURATES) { (0b011, 0) } else { (0b100, 0b100) };
        require(modifiers.neg & !neg | modifiers.abs & !abs == 0, "a source takes no negation or absolute value")?;
    }
    let lacks_abs = info.dst[1] == Kind::Mask || info.format == Format::Vinterp;
    require(!lacks_abs || modifiers.abs == 0, "this encoding has no absolute values")?;
    let has_clamp = info.flags.contains(OpFlags::SATURATES)
        || info.dst[0].is_float() && !matches!(op, Op::v_dot2_f16_f16 | Op::v_cvt_f32_fp8 | Op::v_cvt_f32_bf8);
    require(has_clamp || !modifiers.clamp, "the result cannot be clamped")?;
    let has_omod = has_clamp && info.dst[0].is_float() && !is_packed && info.format != Format::Vinterp;
    require(has_omod || modifiers.omod == 0, "the result cannot be scaled")?;
    let selectable = match op {
        Op::v_wmma_f16_16x16x16_f16 | Op::v_wmma_bf16_16x16x16_bf16 => 0b100,
        _ if op.selects_lanes() => 0b11,
        _ if is_packed && info.src[0] != Kind::B32 && !op.has(OpFlags::WMMA) => (1 << named) - 1,
        _ => 0,
    };
    require(modifiers.op_sel & !selectable == 0, "`op_sel` has no such bit here")?;

    if modifiers.dpp.is_none() {
        return Ok(());
    }
    let is_narrow = |kind: &Kind| !matches!(kind, Kind::B64 | Kind::F64);
    let has_dpp = !op.has(OpFlags::NO_DPP | OpFlags::CROSS_LANE | OpFlags::WMMA | OpFlags::QUARTER_RATE)
        && !op.has(OpFlags::LITERAL_FACTOR | OpFlags::LITERAL_ADDEND)
        && info.src.iter().chain(&info.dst).all(is_narrow);
    require(has_dpp, "this opcode has no DPP")?;
    let is_vector = |source: Operand| source.is_vgpr() || source.is_none();
    let is_second_fit =
        is_vector(inst.src[1]) || chip.supports(Features::DPP_SCALAR_SOURCE) && info.format != Format::Vop3p;
    require(inst.src[0].is_vgpr() && is_second_fit && !inst.has_literal(), "DPP needs VGPR sources")
}
